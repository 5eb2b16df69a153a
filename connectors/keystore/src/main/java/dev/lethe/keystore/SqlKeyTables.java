package dev.lethe.keystore;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.KeyTables;
import dev.lethe.keys.PersonDigest;
import dev.lethe.keys.WrappedKey;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;

/** The SQL of the store, on one connection. */
final class SqlKeyTables implements KeyTables {
  private static final int PER_STATEMENT = 500;
  private static final String KEYS =
      "SELECT digest, id, generation, wrapped FROM lethe_person_keys";

  private interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private interface Execution {
    void run(PreparedStatement statement) throws SQLException;
  }

  /** Carries a database's failure out through the caller's work. */
  static final class Failed extends RuntimeException {
    final SQLException sql;

    Failed(SQLException sql) {
      super(sql);
      this.sql = sql;
    }
  }

  private final Connection connection;

  SqlKeyTables(Connection connection) {
    this.connection = connection;
  }

  void create(Head head, String clustered) {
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
  void lock() {
    update("UPDATE lethe_key_store SET format = format");
  }

  @Override
  public Head head() {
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

  @Override
  public void advanceTo(int generation) {
    update(
        "UPDATE lethe_key_store SET generation = ? WHERE generation < ?", generation, generation);
  }

  @Override
  public List<WrappedKey> find(Collection<PersonDigest> people) {
    List<WrappedKey> found = new ArrayList<>();
    inParts(
        List.copyOf(people),
        size -> KEYS + " WHERE digest IN (?" + ",?".repeat(size - 1) + ")",
        person -> List.of(person.bytes()),
        statement -> readRows(statement, SqlKeyTables::key, found));
    return found;
  }

  @Override
  public Optional<WrappedKey> find(long id) {
    return query(KEYS + " WHERE id = ?", List.of(id), SqlKeyTables::key).stream().findFirst();
  }

  @Override
  public boolean hasKeysBefore(int generation) {
    return !query(
            "SELECT 1 FROM lethe_person_keys WHERE generation > 0 AND generation < ? LIMIT 1",
            List.of(generation),
            row -> true)
        .isEmpty();
  }

  @Override
  public boolean isErased(long id) {
    return !query("SELECT 1 FROM lethe_erased_keys WHERE id = ?", List.of(id), row -> true)
        .isEmpty();
  }

  @Override
  public List<WrappedKey> after(long id, int most) {
    return query(KEYS + " WHERE id > ? ORDER BY id LIMIT ?", List.of(id, most), SqlKeyTables::key);
  }

  @Override
  public List<WrappedKey> between(long firstId, long lastId) {
    return query(KEYS + " WHERE id BETWEEN ? AND ?", List.of(firstId, lastId), SqlKeyTables::key);
  }

  @Override
  public List<Long> erasedIds() {
    return query("SELECT id FROM lethe_erased_keys ORDER BY id", List.of(), row -> row.getLong(1));
  }

  @Override
  public void putDistinct(List<WrappedKey> keys) {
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

  @Override
  public void rewrap(List<WrappedKey> keys) {
    prepared(
        "UPDATE lethe_person_keys SET generation = ?, wrapped = ? WHERE id = ?",
        statement -> {
          for (WrappedKey key : keys) {
            bind(statement, List.of(key.generation(), key.wrapped(), key.id()));
            statement.addBatch();
          }
          statement.executeBatch();
        });
  }

  @Override
  public void noteErased(List<Long> ids) {
    for (List<Long> some : Lists.partition(ids, PER_STATEMENT)) {
      update(
          "INSERT INTO lethe_erased_keys VALUES (?)"
              + ",(?)".repeat(some.size() - 1)
              + " ON CONFLICT DO NOTHING",
          some.toArray());
      update("UPDATE lethe_key_store SET deletions = deletions + 1");
    }
  }

  @Override
  public long receipt(String receipt) {
    return query(
            "SELECT keys FROM lethe_key_receipts WHERE receipt = ?",
            List.of(receipt),
            row -> row.getLong(1))
        .stream()
        .findFirst()
        .orElse(0L);
  }

  @Override
  public Map<String, Long> receipts() {
    return query(
            "SELECT receipt, keys FROM lethe_key_receipts",
            List.of(),
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public void putReceipt(String receipt, long keys) {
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

  private <T> List<T> query(String sql, List<?> values, Reader<T> reader) {
    List<T> found = new ArrayList<>();
    prepared(sql, statement -> readRows(bind(statement, values), reader, found));
    return found;
  }

  private static <T> void readRows(PreparedStatement statement, Reader<T> reader, List<T> into)
      throws SQLException {
    try (ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        into.add(reader.read(rows));
      }
    }
  }

  /** Parts of the full size share one statement, which is long and slow to parse. */
  private <T> void inParts(
      List<T> items, IntFunction<String> sql, Function<T, List<?>> values, Execution execution) {
    for (int done = 0; done < items.size(); ) {
      int size = Math.min(PER_STATEMENT, items.size() - done);
      try (PreparedStatement statement = connection.prepareStatement(sql.apply(size))) {
        for (; done + size <= items.size(); done += size) {
          List<Object> all = new ArrayList<>();
          items.subList(done, done + size).forEach(item -> all.addAll(values.apply(item)));
          bind(statement, all);
          execution.run(statement);
        }
      } catch (SQLException failure) {
        throw new Failed(failure);
      }
    }
  }

  private void update(String sql, Object... values) {
    prepared(sql, statement -> bind(statement, Arrays.asList(values)).executeUpdate());
  }

  private void prepared(String sql, Execution execution) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      execution.run(statement);
    } catch (SQLException failure) {
      throw new Failed(failure);
    }
  }

  private static PreparedStatement bind(PreparedStatement statement, List<?> values)
      throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
    return statement;
  }
}
