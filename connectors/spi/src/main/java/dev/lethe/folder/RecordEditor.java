package dev.lethe.folder;

/** Gets each record of a file as maps, lists and plain values, and changes it in place. */
public interface RecordEditor {
  /** What becomes of a record. */
  enum Edit {
    KEEP,
    CHANGE,
    DELETE
  }

  Edit edit(Object record);

  /** A part of the file is left unread. The text says where and why, and quotes nothing. */
  void problem(String why);

  boolean isKnownName(String name);
}
