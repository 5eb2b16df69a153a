package dev.lethe.fault;

import java.nio.file.Path;

/** A line of a file that a user wrote. */
public record Location(Path file, int line) {
  /** The file as the user would type it from where they stand. */
  public Path shownFile() {
    Path here = Path.of("").toAbsolutePath();
    Path absolute = file.toAbsolutePath().normalize();
    return absolute.startsWith(here) ? here.relativize(absolute) : absolute;
  }

  public Mistake mistake(String problem) {
    return new Mistake(this, problem);
  }

  @Override
  public String toString() {
    return shownFile() + ":" + line;
  }
}
