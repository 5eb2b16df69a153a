package dev.lethe.proof;

import dev.lethe.subject.SubjectRef;

/**
 * Something of one person's in one column of a record. It holds no value, though a column's name or
 * a JSON key can be one.
 *
 * @param inJson the further path, where the column holds JSON as text
 * @param kind of a profile's value or, for any other that the scan judges personal, the scan's
 * @param value tells an address or a number from the person's others, and is never stored
 * @param fills whether the cell has nothing else, so that it could be a key
 */
public record Sighting(
    String column,
    String inJson,
    SubjectRef subject,
    String kind,
    Meaning meaning,
    int value,
    boolean fills) {
  /** What it means for the request. */
  public enum Meaning {
    FINDING,
    /**
     * An address or a number, which is a finding unless the search also sees it as a household's.
     */
    UNLESS_SHARED,
    /** The person's address or number as that of someone with another name or id. */
    HOUSEHOLD,
    /** A name with nothing that tells the person from a namesake. */
    NAME_ALONE,
    /** The id by which a record with findings goes. It may stay. */
    KEY
  }
}
