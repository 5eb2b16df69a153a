package dev.lethe.adopt;

import static java.util.stream.Collectors.joining;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.reload.ChangeMarker;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
  public record Declared(String place, List<String> columns, List<String> how) {
    Declared and(Declared more) {
      return new Declared(
          place,
          Stream.concat(columns.stream(), more.columns.stream()).distinct().toList(),
          Stream.concat(how.stream(), more.how.stream()).toList());
    }
  }

  /** {@code advice} says why, and what can be done. */
  public record Left(String place, List<String> columns, String advice) {}

  public String diff() {
    return files.stream().map(FileChange::diff).collect(joining());
  }

  /** What the ledger records, for the request and for each that it reopens. */
  public Event.Adopted entry(String requestId, @Nullable String by) {
    List<String> places =
        declared.stream()
            .flatMap(site -> site.columns().stream().map(column -> site.place() + "." + column))
            .toList();
    return new Event.Adopted(requestId, places, contractsDigest, by);
  }

  /** Writes all the files, or none. No running app takes up a part of them. */
  public void write(Path settingsFile, Runnable record) {
    List<Refusal> undone = new ArrayList<>();
    new ChangeMarker(settingsFile)
        .during(
            () -> {
              try {
                FileChange.writeAll(files, record);
                requireLoads(settingsFile);
              } catch (Refusal failure) {
                undone.add(failure);
              }
            });
    if (!undone.isEmpty()) {
      throw undone.get(0);
    }
  }

  private void requireLoads(Path settingsFile) {
    try {
      if (!Deployment.load(settingsFile).digest().equals(contractsDigest)) {
        throw new Refusal("Another contract has changed meanwhile.");
      }
    } catch (Refusal failure) {
      FileChange.undoAll(files);
      throw new Refusal(Faults.describe(failure) + " The files are as they were. Try again.");
    }
  }
}
