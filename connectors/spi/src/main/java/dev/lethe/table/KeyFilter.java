package dev.lethe.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which rows a read wants. A reader can put off the other columns until a row is kept. */
public interface KeyFilter {
  KeyFilter ALL_ROWS = of(List.of(), row -> true);

  static KeyFilter of(Collection<String> columns, Predicate<Map<String, @Nullable Object>> keeps) {
    return new KeyFilter() {
      @Override
      public Collection<String> columns() {
        return columns;
      }

      @Override
      public boolean keeps(Map<String, @Nullable Object> row) {
        return keeps.test(row);
      }
    };
  }

  /** Wants the rows that pass a probe. */
  static KeyFilter anyOf(List<Probe> probes) {
    return new Probing() {
      @Override
      public Collection<String> columns() {
        return probes.stream().map(Probe::column).toList();
      }

      @Override
      public boolean keeps(Map<String, @Nullable Object> row) {
        return probes.stream().anyMatch(probe -> probe.passes(row.get(probe.column())));
      }

      @Override
      public Optional<List<Probe>> probes(Statistics split) {
        return Optional.of(probes);
      }
    };
  }

  /** The top-level columns that {@link #keeps} needs. */
  Collection<String> columns();

  /** Asked once of each live row, in order, but for those that the probes have ruled out. */
  boolean keeps(Map<String, @Nullable Object> row);

  /** A filter that can also rule rows out by their bytes, before any object is made of them. */
  interface Probing extends KeyFilter {
    /**
     * A row that passes none of these is not wanted. Empty if they cannot tell for this split. A
     * reader need not ask. One that rules a row out has shown each probe every distinct value of
     * its column.
     */
    Optional<List<Probe>> probes(Statistics split);
  }

  /** What a reader knows of a split before it reads a value. */
  interface Statistics {
    int rows();

    /** How many rows have no value in a top-level column, if that is known. */
    OptionalLong nulls(String column);
  }

  /** Asked of a value in UTF-8, a whole number in decimal. The bytes are only lent. */
  interface TextTest {
    boolean passes(byte[] text, int start, int length);
  }

  /** A test of a top-level column of text or whole numbers, which is named in lower case. */
  record Probe(String column, TextTest test, boolean nullPasses) {
    public boolean passes(@Nullable Object value) {
      if (value == null) {
        return nullPasses;
      }
      byte[] text = value.toString().getBytes(UTF_8);
      return test.passes(text, 0, text.length);
    }
  }
}
