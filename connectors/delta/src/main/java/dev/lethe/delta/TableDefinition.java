package dev.lethe.delta;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lethe.change.ChangeColumns;
import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Refusal;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.CommitConflict;
import dev.lethe.table.HashingMarks;
import dev.lethe.table.Schema;
import dev.lethe.table.TableMarks;
import dev.lethe.text.Backticks;
import dev.lethe.text.Words;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.Transaction;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Delta table that a contract calls for. */
public final class TableDefinition {

  private static final Logger LOG = LoggerFactory.getLogger(TableDefinition.class);
  private static final String STATISTICS_PROPERTY = "delta.dataSkippingStatsColumns";
  private static final int MOST_STATISTICS = 32;
  private static final Set<FieldType> PARTITION_TYPES =
      Set.of(
          FieldType.Primitive.STRING,
          FieldType.Primitive.BOOLEAN,
          FieldType.Primitive.INT,
          FieldType.Primitive.LONG,
          FieldType.Primitive.DATE);

  private final Deployment deployment;
  private final TableScope scope;
  private final Contract contract;
  private final List<Field> fields = new ArrayList<>();
  private final String tokenKey;
  private final LakeTable table;

  public TableDefinition(Deployment deployment, TableScope scope) {
    this.deployment = deployment;
    this.scope = scope;
    this.contract = scope.contract();
    contract.requireWritable();
    this.tokenKey = deployment.keys().token().fingerprint();
    this.table = LakeTable.of(deployment, contract);
    fields.add(added(Schema.INGESTED_AT, FieldType.Primitive.TIMESTAMP));
    fields.add(added(Schema.PARTITION, FieldType.Primitive.INT));
    fields.add(added(Schema.OFFSET, FieldType.Primitive.LONG));
    fields.addAll(ChangeColumns.of(deployment.settings(), contract));
    fields.addAll(0, contract.fields());
  }

  private Field added(String name, FieldType type) {
    return new Field(name, name, type, false, false, Optional.empty(), contract.location());
  }

  public LakeTable table() {
    return table;
  }

  /** Answers whether the table had to be created. */
  public boolean createIfMissing() {
    if (table.latest().isPresent()) {
      return false;
    }
    List<String> partitionBy =
        contract.partitionBy().stream().flatMap(name -> partitionColumn(name).stream()).toList();
    List<String> statistics = statistics(partitionBy);
    TableMarks marks =
        new TableMarks(
            TableMarks.FORMAT, tokenKey, maskings(), statistics, List.of(), false, null, null);
    Map<String, String> properties = properties(marks, statistics);
    // Both would keep copies of rows where a query no longer shows them.
    properties.put("delta.enableDeletionVectors", "false");
    properties.put("delta.enableChangeDataFeed", "false");
    table.create(
        DeltaTypes.struct(fields.stream().map(Field::stored).toList()), partitionBy, properties);
    if (scope.copyOf().isEmpty()) {
      CatalogEntries.register(deployment, contract, table);
    }
    return true;
  }

  /** Refuses a table that the sink must not write, and changes nothing. */
  public void checkFit() {
    table.latest().ifPresent(this::fittedSchema);
  }

  /** Creates the table, or adds the columns that its contract has gained. */
  public void fit() {
    fit(Map::of);
  }

  /** The same for a stream, which knows where each partition of its masked topic ends. */
  public void fit(Supplier<Map<Integer, Long>> maskedEnds) {
    createIfMissing();
    TableMarks unmarked =
        new TableMarks(
            TableMarks.FORMAT, tokenKey, Map.of(), List.of(), List.of(), true, null, null);
    while (true) {
      Snapshot snapshot = table.require();
      StructType schema = fittedSchema(snapshot);
      List<String> statistics = statistics(snapshot.getPartitionColumnNames());
      TableMarks old = TableMarks.of(DeltaSnapshot.of(snapshot)).orElse(unmarked);
      List<String> ever =
          Stream.concat(old.statistics().stream(), statistics.stream()).distinct().toList();
      TableMarks marks =
          new TableMarks(
              TableMarks.FORMAT,
              tokenKey,
              maskings(),
              ever,
              keyNames(),
              old.adopted(),
              old.rawTopicId(),
              old.maskedTopicId());
      Map<String, String> properties = properties(marks, statistics);
      properties.putAll(HashingMarks.between(DeltaSnapshot.of(snapshot), old, marks, maskedEnds));
      if (schema.equals(snapshot.getSchema())
          && snapshot.getTableProperties().entrySet().containsAll(properties.entrySet())) {
        return;
      }
      try {
        table.widen(snapshot, schema, properties);
      } catch (CommitConflict conflict) {
        LOG.debug("{} changed while it was being fitted to its contract", contract.table());
      }
    }
  }

  /** The columns that may have statistics: none that is personal or names a subject. */
  public List<String> statistics(List<String> partitionBy) {
    return fields.stream()
        .filter(field -> !scope.isSensitive(field) && !partitionBy.contains(field.name()))
        .filter(field -> field.type().children().isEmpty())
        .filter(
            field ->
                field.type() != FieldType.Primitive.BINARY
                    && field.type() != FieldType.Primitive.JSON)
        .map(Field::name)
        .sorted(Comparator.comparing(name -> !name.equals(Schema.INGESTED_AT)))
        .limit(MOST_STATISTICS)
        .toList();
  }

  private StructType fittedSchema(Snapshot snapshot) {
    OtherReaders.requireNoneToTell(snapshot, contract.table(), contract.isKeyed());
    Optional<TableMarks> marks = TableMarks.of(DeltaSnapshot.of(snapshot));
    if (marks.isPresent() && !marks.get().tokenKey().equals(tokenKey)) {
      throw new Refusal(
          contract.table()
              + " was written under another token key, so new tokens would not match the old."
              + " Restore token.key from your backup.");
    }
    marks.ifPresent(old -> Widening.refuseLosses(contract, old.columns(), maskings()));
    refuseClearMapKeys(snapshot, marks.map(TableMarks::columns).orElse(Map.of()));
    List<String> oldKey = marks.map(TableMarks::primaryKey).orElse(List.of());
    for (Field field : contract.keyFields()) {
      String was = marks.map(old -> old.columns().get(field.path())).orElse(null);
      if (was != null && !was.equals(maskings().get(field.path()))) {
        throw field.mistake(
            "'"
                + field.path()
                + "' is in the primary key, and with another masking no record would find its"
                + " row. Put it back, or use a new table.");
      }
    }
    if (!oldKey.equals(keyNames())) {
      if (!oldKey.isEmpty()) {
        throw contract
            .location()
            .mistake(
                contract.table()
                    + " is upserted by "
                    + String.join(", ", oldKey)
                    + ", and a table has one kind of writer. Put 'merge' and that primary_key back,"
                    + " or use a new table.");
      }
      UniqueKeys.require(contract, snapshot);
    }
    for (String name : snapshot.getPartitionColumnNames()) {
      if (contract.field(name).filter(field -> !canPartitionBy(field)).isPresent()) {
        throw contract
            .location()
            .mistake(
                contract.table()
                    + " is partitioned by '"
                    + name
                    + "', which is personal, names a subject or has an unfit type. Stream into a"
                    + " new table.");
      }
    }
    try {
      Transaction probe = LakeTable.update(snapshot, Operation.WRITE).build(table.engine());
      Transaction.transformLogicalData(
              table.engine(),
              probe.getTransactionState(table.engine()),
              Vectors.iterator(List.of()),
              snapshot.getPartitionColumnNames().stream()
                  .collect(
                      toMap(
                          name -> name,
                          name -> Literal.ofNull(snapshot.getSchema().get(name).getDataType()))))
          .close();
    } catch (KernelException | UnsupportedOperationException | IOException unsupported) {
      throw new Refusal(
          contract.table()
              + " uses a Delta feature that the sink cannot write, such as column mapping,"
              + " constraints or generated columns. Stream into a new table",
          unsupported);
    }
    return Widening.widen(snapshot.getSchema(), fields);
  }

  private Optional<String> partitionColumn(String name) {
    Optional<String> column = contract.field(name).filter(this::canPartitionBy).map(Field::name);
    if (column.isEmpty()) {
      LOG.warn(
          "{} is not partitioned by {}: that takes a top-level text, whole-number, boolean or date"
              + " field that is not personal and names no subject.",
          contract.table(),
          name);
    }
    return column;
  }

  private boolean canPartitionBy(Field field) {
    return contract.fields().contains(field)
        && !scope.isSensitive(field)
        && PARTITION_TYPES.contains(field.type());
  }

  private List<String> keyNames() {
    return contract.keyFields().stream().map(Field::name).toList();
  }

  private Map<String, String> maskings() {
    Map<String, String> maskings = new TreeMap<>();
    for (Field field : contract.visibleFields().toList()) {
      Optional<String> strategy = field.masking().map(Masking::strategy).map(Words::of);
      maskings.put(field.path(), strategy.orElse(TableMarks.UNMASKED));
    }
    mapsWithHashedKeys()
        .forEach(map -> maskings.put(keyOf(map).path(), Words.of(Masking.Strategy.HASH)));
    return maskings;
  }

  private Stream<Field> mapsWithHashedKeys() {
    return contract
        .visibleFields()
        .filter(field -> field.masking().isEmpty())
        .filter(field -> field.mapKey().flatMap(Field::masking).isPresent());
  }

  private static Field keyOf(Field map) {
    return map.mapKey().orElseThrow();
  }

  // No remasking reaches a map's keys, so the old ones would stay in clear for good.
  private void refuseClearMapKeys(Snapshot snapshot, Map<String, String> marked) {
    for (Field map : mapsWithHashedKeys().toList()) {
      Field key = keyOf(map);
      if (!marked.containsKey(key.path())
          && DeltaTypes.find(snapshot.getSchema(), map.steps()).isPresent()
          && !TableScan.files(snapshot).isEmpty()) {
        throw key.mistake(
            contract.table()
                + " has rows from before '"
                + key.path()
                + "' was hashed, and remasking does not reach a map's keys. Stream into a new"
                + " table, or take the mask off and list the keys under 'clear'.");
      }
    }
  }

  private static Map<String, String> properties(TableMarks marks, List<String> statistics) {
    Map<String, String> properties = new HashMap<>(marks.asProperties());
    properties.put(
        STATISTICS_PROPERTY, statistics.stream().map(Backticks::around).collect(joining(",")));
    return properties;
  }
}
