package dev.lethe.delta.rewrite;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.FlatFile;
import dev.lethe.delta.TableScan;
import dev.lethe.settings.Place;
import dev.lethe.table.Column;
import io.delta.kernel.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a keyed table's rows. It remembers a hash of each row's key, to open only the files that
 * matter.
 */
public final class KeyedRows {
  /** Past this many, the keys of further files are read for each batch. */
  private static final long MOST_HASHES = Runtime.getRuntime().maxMemory() / 16 / Integer.BYTES;

  private static final int SIEVE_BITS = 24;

  /** A stored row, with some of its columns under the table's own names. It never prints. */
  public record Found(TableScan.DataFile file, int number, Map<String, @Nullable Object> values) {
    @Override
    public String toString() {
      return "Found[hidden]";
    }
  }

  private final List<String> key;
  private final Map<Place, int[]> hashes = new ConcurrentHashMap<>();
  private final AtomicLong remembered = new AtomicLong();

  public KeyedRows(List<String> key) {
    this.key = key;
  }

  public List<@Nullable Object> keyOf(Map<String, @Nullable Object> row) {
    List<@Nullable Object> values = new ArrayList<>(key.size());
    key.forEach(name -> values.add(row.get(name)));
    return values;
  }

  /** The rows that have these keys, with the key and the named columns. */
  public Map<List<@Nullable Object>, List<Found>> find(
      Snapshot snapshot, Set<List<@Nullable Object>> keys, Collection<String> more) {
    if (keys.isEmpty()) {
      return Map.of();
    }
    List<TableScan.DataFile> files = TableScan.files(snapshot);
    hashes.keySet().retainAll(files.stream().map(TableScan.DataFile::path).collect(toSet()));
    remembered.set(hashes.values().stream().mapToLong(some -> some.length).sum());
    int[] wanted = keys.stream().mapToInt(List::hashCode).sorted().toArray();
    BitSet sieve = new BitSet();
    Arrays.stream(wanted).forEach(hash -> sieve.set(slot(hash)));
    List<String> columns = Stream.concat(key.stream(), more.stream()).distinct().toList();
    return files.parallelStream()
        .flatMap(
            file -> {
              int[] ofFile = hashesOf(snapshot, file);
              BitSet candidates = new BitSet();
              for (int row = 0; row < ofFile.length; row++) {
                if (sieve.get(slot(ofFile[row])) && Arrays.binarySearch(wanted, ofFile[row]) >= 0) {
                  candidates.set(row);
                }
              }
              return read(snapshot, file, candidates, columns).stream();
            })
        .filter(found -> keys.contains(keyOf(found.values())))
        .collect(groupingBy(found -> keyOf(found.values())));
  }

  private static int slot(int hash) {
    return (hash * 0x9E3779B9) >>> (Integer.SIZE - SIEVE_BITS);
  }

  /** Some columns of some rows of a file. */
  public static List<Found> read(
      Snapshot snapshot, TableScan.DataFile file, BitSet rows, List<String> columns) {
    List<Found> found = new ArrayList<>();
    if (rows.isEmpty()) {
      return found;
    }
    List<Column> spellings = spellings(snapshot, columns);
    ObjIntConsumer<Map<String, @Nullable Object>> take =
        (row, number) -> {
          if (rows.get(number)) {
            found.add(new Found(file, number, named(row, spellings)));
          }
        };

    if (FlatFile.suits(snapshot, file)) {
      try (FlatFile flat = FlatFile.open(snapshot, file)) {
        if (flat.reads(columns)) {
          flat.read(columns, rows, take);
          return found;
        }
      }
    }
    new TableScan(snapshot, columns).readNumbered(file, take);
    return found;
  }

  private int[] hashesOf(Snapshot snapshot, TableScan.DataFile file) {
    int[] known = hashes.get(file.path());
    if (known != null) {
      return known;
    }
    IntStream.Builder read = IntStream.builder();
    int[] next = {0};
    List<Column> spellings = spellings(snapshot, key);
    new TableScan(snapshot, key)
        .readNumbered(
            file,
            (row, number) -> {
              // A row that a deletion vector hides still has its number.
              for (; next[0] < number; next[0]++) {
                read.add(0);
              }
              read.add(keyOf(named(row, spellings)).hashCode());
              next[0]++;
            });
    int[] all = read.build().toArray();
    if (!file.hasDeletionVector()) {
      remember(file.path(), all);
    }
    return all;
  }

  /** Notes a new file that has some rows of old ones, and then some new rows. */
  void written(Place file, List<FileSlice> slices, List<Map<String, @Nullable Object>> rows) {
    IntStream.Builder all = IntStream.builder();
    for (FileSlice slice : slices) {
      int[] old = hashes.get(slice.file().path());
      if (old == null) {
        return;
      }
      slice.rows().stream().forEach(row -> all.add(old[row]));
    }
    rows.forEach(row -> all.add(keyOf(row).hashCode()));
    remember(file, all.build().toArray());
  }

  private void remember(Place file, int[] ofFile) {
    if (remembered.addAndGet(ofFile.length) <= MOST_HASHES) {
      hashes.put(file, ofFile);
    }
  }

  /** A scan gives every name in lower case, and a writer wants them as the table spells them. */
  private static Map<String, @Nullable Object> named(Map<?, ?> row, List<Column> columns) {
    Map<String, @Nullable Object> named = new HashMap<>();
    columns.forEach(column -> named.put(column.name(), column.respell(row.get(column.folded()))));
    return named;
  }

  private static List<Column> spellings(Snapshot snapshot, List<String> names) {
    return DeltaTypes.columns(names.stream().map(snapshot.getSchema()::get).toList());
  }

  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
