package dev.lethe.adopt;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;

/**
 * What adopting a request's findings would change, and all that would follow. Each name in it has
 * been screened against the people's profile.
 *
 * @param declared the places whose findings the changes would erase, wholly or in part
 * @param left the findings that they would not
 * @param rows that the request would change because of them, by table or folder
 * @param reopens the other requests whose people a recheck would find again
 * @param contractsDigest of the contracts and settings with the changes
 */
public record Adoption(
    List<FileChange> files,
    List<Declared> declared,
    List<Left> left,
    Map<String, Long> rows,
    List<String> reopens,
    String contractsDigest) {

  /** {@code how} has a sentence for each declaration. */
  public record Declared(String place, List<String> columns, List<String> how) {}

  /** {@code advice} says why, and what can be done. */
  public record Left(String place, List<String> columns, String advice) {}

  public String diff() {
    return files.stream().map(FileChange::diff).collect(joining());
  }
}
