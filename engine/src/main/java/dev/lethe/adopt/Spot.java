package dev.lethe.adopt;

import dev.lethe.contract.FieldPath;
import dev.lethe.fault.Location;
import dev.lethe.profile.Cell;
import dev.lethe.proof.Proof;
import dev.lethe.proof.WayOn;
import dev.lethe.settings.SubjectType;
import java.nio.file.Path;

/** A column and, where that holds JSON, a path within it. */
record Spot(String column, String inJson) {
  static Spot of(Proof.Hit hit) {
    return new Spot(hit.sighting().column(), hit.sighting().inJson());
  }

  /** Whether a contract can name it with nothing else: it is in no JSON, and in no map. */
  boolean isWhole() {
    return inJson.isEmpty() && !column.contains(FieldPath.VALUE);
  }

  boolean isOwn(SubjectType type) {
    return WayOn.isOwn(column, inJson, type);
  }

  /** The way to it from the top of a file's record. */
  String path() {
    return inJson.isEmpty() || inJson.startsWith("[") || inJson.startsWith("{")
        ? column + inJson
        : column + "." + inJson;
  }

  static FieldPath parse(String path) {
    return FieldPath.parse(path, new Location(Path.of("a finding"), 1));
  }

  String role(SubjectType type) {
    return new Cell(column, inJson, "", "").role(type.name());
  }
}
