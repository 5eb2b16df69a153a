package dev.lethe.keys;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.lethe.fault.Refusal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;

/** The SQL of the store, on one connection. */
public final class KeyTables {
  public static final int FORMAT = 1;
  private static final int PER_STATEMENT = 500;
  private static final String KEYS =
      "SELECT digest, id, generation, wrapped FROM lethe_person_keys";

  /**
   * The store's one row about itself.
   *
   * @param generation of the wrapping key that new keys get
   * @param deletions grows whenever keys are deleted, which ends every process's cache
   */
  public record Head(int format, String id, int generation, long deletions) {}

  private interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private interface Execution {
    void run(PreparedStatement statement) throws SQLException;
  }

  /** A statement with no answer. */
  public interface Change {
    void run() throws SQLException;
  }

  private final Connection connection;

  KeyTables(Connection connection) {
    this.connection = connection;
  }

  /** For a callback that may not throw. */
  public static void unchecked(Change change) {
    try {
      change.run();
    } catch (SQLException failure) {
      throw new Refusal(
          "The store of person keys cannot be written. Check it, and its free space", failure);
    }
  }

  void create(Head head, String clustered) throws SQLException {
    update(
        "CREATE TABLE lethe_key_store (format integer NOT NULL, id text NOT NULL, generation"
            + " integer NOT NULL, deletions bigint NOT NULL)");
    update(
        "CREATE TABLE lethe_person_keys (digest bytea NOT NULL UNIQUE, id bigint PRIMARY KEY,"
            + " generation integer NOT NULL, wrapped bytea NOT NULL)"
            + clustered);
    // Apart from the markers, so that nothing ties an erased person's digest to their ciphertexts.
    update("CREATE TABLE lethe_erased_keys (id bigint PRIMARY KEY)" + clustered);
    update(
        "CREATE TABLE lethe_key_receipts (receipt text PRIMARY KEY, keys bigint NOT NULL)"
            + clustered);
    update(
        "INSERT INTO lethe_key_store VALUES (?, ?, ?, ?)",
        head.format(),
        head.id(),
        head.generation(),
        head.deletions());
  }

  /** Keeps every other writer out until this transaction ends. */
  void lock() throws SQLException {
    update("UPDATE lethe_key_store SET format = format");
  }

  public Head head() throws SQLException {
    Head head =
        query(
                "SELECT format, id, generation, deletions FROM lethe_key_store",
                List.of(),
                row -> new Head(row.getInt(1), row.getString(2), row.getInt(3), row.getLong(4)))
            .get(0);
    if (head.format() > FORMAT) {
      throw new Refusal("The store of person keys was written by a newer Lethe. Upgrade this one.");
    }
    return head;
  }

  void advanceTo(int generation) throws SQLException {
    update(
        "UPDATE lethe_key_store SET generation = ? WHERE generation < ?", generation, generation);
  }

  List<WrappedKey> find(Collection<PersonDigest> people) throws SQLException {
    List<WrappedKey> found = new ArrayList<>();
    inParts(
        List.copyOf(people),
        size -> KEYS + " WHERE digest IN (?" + ",?".repeat(size - 1) + ")",
        person -> List.of(person.bytes()),
        statement -> found.addAll(rows(statement, KeyTables::key)));
    return found;
  }

  Optional<WrappedKey> find(long id) throws SQLException {
    return query(KEYS + " WHERE id = ?", List.of(id), KeyTables::key).stream().findFirst();
  }

  boolean hasKeysBefore(int generation) throws SQLException {
    return !query(
            "SELECT 1 FROM lethe_person_keys WHERE generation > 0 AND generation < ? LIMIT 1",
            List.of(generation),
            row -> true)
        .isEmpty();
  }

  /** Whether each of these keys is here, or is known to be deleted. */
  public boolean accountsFor(List<WrappedKey> keys) throws SQLException {
    Set<Long> here =
        find(keys.stream().map(WrappedKey::digest).toList()).stream()
            .map(WrappedKey::id)
            .collect(toSet());
    for (WrappedKey key : keys) {
      if (!key.isMarker() && !here.contains(key.id()) && !isErased(key.id())) {
        return false;
      }
    }
    return true;
  }

  boolean isErased(long id) throws SQLException {
    return !query("SELECT 1 FROM lethe_erased_keys WHERE id = ?", List.of(id), row -> true)
        .isEmpty();
  }

  /** The next keys and markers, in the order of their ids. */
  List<WrappedKey> after(long id, int most) throws SQLException {
    return query(KEYS + " WHERE id > ? ORDER BY id LIMIT ?", List.of(id, most), KeyTables::key);
  }

  List<WrappedKey> between(long firstId, long lastId) throws SQLException {
    return query(KEYS + " WHERE id BETWEEN ? AND ?", List.of(firstId, lastId), KeyTables::key);
  }

  public List<Long> erasedIds() throws SQLException {
    return query("SELECT id FROM lethe_erased_keys ORDER BY id", List.of(), row -> row.getLong(1));
  }

  /** Adds the rows, each in place of any that has its digest. */
  public void put(List<WrappedKey> keys) throws SQLException {
    // A backup has both a key and its marker if the deletion came while it was read.
    Map<PersonDigest, WrappedKey> last = new LinkedHashMap<>();
    keys.forEach(key -> last.put(key.digest(), key));
    putDistinct(List.copyOf(last.values()));
  }

  /** The same where no two have one digest. */
  void putDistinct(List<WrappedKey> keys) throws SQLException {
    inParts(
        keys,
        size ->
            "INSERT INTO lethe_person_keys VALUES "
                + String.join(",", Collections.nCopies(size, "(?, ?, ?, ?)"))
                + " ON CONFLICT (digest) DO UPDATE SET id = excluded.id, generation ="
                + " excluded.generation, wrapped = excluded.wrapped",
        key -> List.of(key.digest().bytes(), key.id(), key.generation(), key.wrapped()),
        PreparedStatement::executeUpdate);
  }

  /** Unlike {@link #put}, it leaves the index of digests alone. */
  void rewrap(List<WrappedKey> keys) throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "UPDATE lethe_person_keys SET generation = ?, wrapped = ? WHERE id = ?")) {
      for (WrappedKey key : keys) {
        bind(statement, List.of(key.generation(), key.wrapped(), key.id()));
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  public void noteErased(List<Long> ids) throws SQLException {
    for (List<Long> some : Lists.partition(ids, PER_STATEMENT)) {
      update(
          "INSERT INTO lethe_erased_keys VALUES (?)"
              + ",(?)".repeat(some.size() - 1)
              + " ON CONFLICT DO NOTHING",
          some.toArray());
      update("UPDATE lethe_key_store SET deletions = deletions + 1");
    }
  }

  /** How many keys have been deleted under a receipt. */
  public long receipt(String receipt) throws SQLException {
    return query(
            "SELECT keys FROM lethe_key_receipts WHERE receipt = ?",
            List.of(receipt),
            row -> row.getLong(1))
        .stream()
        .findFirst()
        .orElse(0L);
  }

  public Map<String, Long> receipts() throws SQLException {
    return query(
            "SELECT receipt, keys FROM lethe_key_receipts",
            List.of(),
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public void putReceipt(String receipt, long keys) throws SQLException {
    update(
        "INSERT INTO lethe_key_receipts VALUES (?, ?) ON CONFLICT (receipt) DO UPDATE SET keys ="
            + " excluded.keys",
        receipt,
        keys);
  }

  private static WrappedKey key(ResultSet row) throws SQLException {
    return new WrappedKey(
        PersonDigest.of(row.getBytes(1)), row.getLong(2), row.getInt(3), row.getBytes(4));
  }

  private <T> List<T> query(String sql, List<?> values, Reader<T> reader) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      return rows(statement, reader);
    }
  }

  private static <T> List<T> rows(PreparedStatement statement, Reader<T> reader)
      throws SQLException {
    try (ResultSet rows = statement.executeQuery()) {
      List<T> all = new ArrayList<>();
      while (rows.next()) {
        all.add(reader.read(rows));
      }
      return all;
    }
  }

  /** Parts of the full size share one statement, which is long and slow to parse. */
  private <T> void inParts(
      List<T> items, IntFunction<String> sql, Function<T, List<?>> values, Execution execution)
      throws SQLException {
    for (int done = 0; done < items.size(); ) {
      int size = Math.min(PER_STATEMENT, items.size() - done);
      try (PreparedStatement statement = connection.prepareStatement(sql.apply(size))) {
        for (; done + size <= items.size(); done += size) {
          List<Object> all = new ArrayList<>();
          items.subList(done, done + size).forEach(item -> all.addAll(values.apply(item)));
          bind(statement, all);
          execution.run(statement);
        }
      }
    }
  }

  private void update(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, Arrays.asList(values));
      statement.executeUpdate();
    }
  }

  private static void bind(PreparedStatement statement, List<?> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
  }
}
