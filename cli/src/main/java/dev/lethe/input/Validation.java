package dev.lethe.input;

import dev.lethe.fault.Limits;
import dev.lethe.record.Rejection;
import dev.lethe.wire.Framing;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Goes through a file as the masker would, so that errors are known before anything is sent. */
public final class Validation {
  private static final int MOST_LISTED = 20;

  /** A record's line, or its number in an Avro file, and what is wrong with it. */
  public record Problem(long line, String message) {}

  private final List<Problem> problems = new ArrayList<>();
  private long good;
  private long bad;
  private boolean unreadable;

  /** Passes on each good record, and notes the others. */
  public Validation(
      RecordFile file,
      Consumer<Map<String, @Nullable Object>> check,
      Consumer<RecordFile.Item> action) {
    file.read(
        (place, read) -> {
          RecordFile.Item item;
          try {
            item = read.get();
            if (item.body().length > Limits.RECORD_BYTES - Framing.HEADER_BYTES) {
              throw new Rejection(Rejection.Code.TOO_LARGE);
            }
            check.accept(item.fields());
          } catch (Rejection | BadValue problem) {
            unreadable |= problem instanceof BadValue;
            if (bad++ < MOST_LISTED) {
              problems.add(new Problem(place, problem.getMessage() + "."));
            }
            return;
          }
          good++;
          action.accept(item);
        });
  }

  /** Only checks the records, and writes the remarks and the first problems. */
  public static Validation report(
      RecordFile records,
      Path file,
      Consumer<Map<String, @Nullable Object>> check,
      PrintWriter err) {
    records.remarks().forEach(err::println);
    Validation checked = new Validation(records, check, item -> {});
    checked.problems.forEach(one -> err.println(file + ":" + one.line() + ": " + one.message()));
    return checked;
  }

  public long good() {
    return good;
  }

  /** Whether some errors are about how to read the file, and not about the contract. */
  public boolean hasUnreadable() {
    return unreadable;
  }

  public long bad() {
    return bad;
  }

  /** The first few. */
  public List<Problem> problems() {
    return problems;
  }
}
