package dev.lethe.reload;

import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** An empty file beside the settings, which says that a change of several files is half made. */
public final class ChangeMarker {
  private final Path file;

  public ChangeMarker(Path settingsFile) {
    this.file = settingsFile.resolveSibling(settingsFile.getFileName() + ".changing");
  }

  /** No app takes up any of these writes before it can have all. If they fail, the marker stays. */
  public void during(Runnable writes) {
    try {
      DurableFiles.replace(file, "");
      writes.run();
      Files.deleteIfExists(file);
    } catch (IOException failure) {
      throw new Refusal(
          file + " cannot be written or removed. Check its folder's permissions", failure);
    }
  }

  boolean isSet() {
    return Files.exists(file);
  }

  void requireUnset() {
    if (isSet()) {
      throw new Refusal(
          file
              + " says that a change to the settings and contracts is not finished. Finish or undo"
              + " it, and then delete that file.");
    }
  }
}
