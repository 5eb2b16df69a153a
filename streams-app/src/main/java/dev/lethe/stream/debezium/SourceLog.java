package dev.lethe.stream.debezium;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.change.SourcePosition;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a position from the fields that each of Debezium's connectors puts in {@code source}. */
final class SourceLog {
  /** Another connector may use the same names for numbers that do not sort. */
  private static final Set<String> CONNECTORS =
      Set.of("postgresql", "mysql", "mariadb", "sqlserver", "db2", "informix", "oracle");

  private static final int WIDTH = 20;
  private static final Pattern BINLOG = Pattern.compile(".*\\.(\\d{1,9})");
  private static final Pattern SEQUENCE =
      Pattern.compile("\\[\\s*\"?(null|\\d{1,19})\"?\\s*,\\s*\"?(null|\\d{1,19})\"?\\s*]");

  /** SQL Server's numbers have 10 bytes, and Db2's have 16. */
  private static final Pattern HEX_LSN =
      Pattern.compile("\\p{XDigit}{8}:\\p{XDigit}{8}:(\\p{XDigit}{4}|\\p{XDigit}{16})");

  private record Place(
      @Nullable String commit, @Nullable String change, @Nullable Object row, boolean isBinlog) {}

  private SourceLog() {}

  /** Null if the fields hold no position that is known here. */
  static @Nullable SourcePosition position(
      Function<String, @Nullable Object> source,
      int epoch,
      boolean snapshot,
      boolean tombstonesDelete) {
    if (source.apply("connector") instanceof String name && !CONNECTORS.contains(name)) {
      return null;
    }
    Place place = place(source);
    String change = place.change() == null ? place.commit() : place.change();
    if (change == null) {
      return null;
    }
    String commit = requireNonNullElse(place.commit(), change);
    SourcePosition.Kind kind =
        place.commit() == null
            ? SourcePosition.Kind.UNPLACED
            : place.isBinlog() ? SourcePosition.Kind.BINLOG : SourcePosition.Kind.COMMITTED;
    if (snapshot) {
      // An incremental snapshot's rows stand where the connector had got to in the log.
      commit = commit.compareTo(change) < 0 ? change : commit;
      change = commit;
      kind = SourcePosition.Kind.SNAPSHOT;
    }
    return new SourcePosition(
        epoch(epoch),
        commit,
        change,
        requireNonNullElse(hex(place.row(), 6), place.row() == null ? "000000" : "ffffff"),
        kind,
        tombstonesDelete);
  }

  private static Place place(Function<String, @Nullable Object> source) {
    if (source.apply("file") instanceof String file) {
      Matcher binlog = BINLOG.matcher(file);
      String offset = hex(source.apply("pos"), 12);
      String event = binlog.matches() && offset != null ? hex(binlog.group(1), 8) + offset : null;
      return new Place(event, event, source.apply("row"), true);
    }
    if (source.apply("commit_lsn") != null) {
      String commit = lsn(source.apply("commit_lsn"));
      return new Place(
          commit,
          commit == null ? null : lsn(source.apply("change_lsn")),
          source.apply("event_serial_no"),
          false);
    }
    if (source.apply("scn") != null) {
      return new Place(
          hex(source.apply("commit_scn"), WIDTH),
          hex(source.apply("scn"), WIDTH),
          source.apply("txSeq"),
          false);
    }
    Matcher sequence = SEQUENCE.matcher(String.valueOf(source.apply("sequence")));
    String change = sequence.matches() ? hex(sequence.group(2), WIDTH) : null;
    return new Place(
        sequence.matches() ? hex(sequence.group(1), WIDTH) : null,
        change == null ? hex(source.apply("lsn"), WIDTH) : change,
        null,
        false);
  }

  /** Informix has decimal numbers. */
  private static @Nullable String lsn(@Nullable Object lsn) {
    return lsn instanceof String text && HEX_LSN.matcher(text).matches()
        ? text.replace(":", "").toLowerCase(Locale.ROOT)
        : hex(lsn, WIDTH);
  }

  private static String epoch(int epoch) {
    return requireNonNullElse(hex(epoch, 4), "ffff");
  }

  private static @Nullable String hex(@Nullable Object number, int width) {
    String decimal = String.valueOf(number);
    if (decimal.isEmpty()
        || decimal.length() > 19
        || !decimal.chars().allMatch(digit -> digit >= '0' && digit <= '9')) {
      return null;
    }
    String digits = Long.toHexString(Long.parseUnsignedLong(decimal));
    return digits.length() > width ? null : "0".repeat(width - digits.length()) + digits;
  }
}
