package dev.lethe.delta;

import com.google.common.base.Suppliers;
import dev.lethe.contract.FieldPath;
import dev.lethe.settings.Place;
import dev.lethe.table.Batch;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.TableStorage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Kernel's snapshot, as the engine sees it. Wrapping one costs nothing. */
public final class DeltaSnapshot implements Snapshot {
  private static final String CONSTRAINT = "delta.constraints.";

  private final io.delta.kernel.Snapshot kernel;
  private final Map<Set<String>, TableScan> scans = new ConcurrentHashMap<>();
  private final Supplier<Schema> schema;

  private DeltaSnapshot(io.delta.kernel.Snapshot kernel) {
    this.kernel = kernel;
    this.schema =
        Suppliers.memoize(() -> new Schema(DeltaTypes.columns(kernel.getSchema().fields())));
  }

  public static Snapshot of(io.delta.kernel.Snapshot kernel) {
    return new DeltaSnapshot(kernel);
  }

  public static io.delta.kernel.Snapshot kernel(Snapshot snapshot) {
    return ((DeltaSnapshot) snapshot).kernel;
  }

  @Override
  public Place place() {
    return Kernel.folder(kernel);
  }

  @Override
  public String address() {
    return kernel.getPath();
  }

  @Override
  public String schemaText() {
    return kernel.getSchema().toJson();
  }

  @Override
  public List<String> partitionColumns() {
    return kernel.getPartitionColumnNames();
  }

  @Override
  public String tableId() {
    return LakeTable.id(kernel);
  }

  @Override
  public long version() {
    return kernel.getVersion();
  }

  @Override
  public Schema schema() {
    return schema.get();
  }

  @Override
  public Optional<String> sizedType(FieldPath column) {
    return DeltaTypes.find(kernel.getSchema(), column)
        .map(found -> found.getMetadata().get("__CHAR_VARCHAR_TYPE_STRING"))
        .map(Object::toString);
  }

  @Override
  public Map<String, String> properties() {
    return kernel.getTableProperties();
  }

  @Override
  public Optional<String> otherReaders() {
    return OtherReaders.obstacle(kernel);
  }

  @Override
  public Optional<String> appendOnly() {
    return WriterFeatures.isOn(kernel, "delta.appendOnly")
        ? Optional.of("The table forbids changes to its rows. Set delta.appendOnly to false.")
        : Optional.empty();
  }

  @Override
  public Map<String, String> constraints() {
    Map<String, String> checks = new HashMap<>();
    for (Map.Entry<String, String> property : properties().entrySet()) {
      if (property.getKey().startsWith(CONSTRAINT)) {
        checks.put(property.getKey().substring(CONSTRAINT.length()), property.getValue());
      }
    }
    return checks;
  }

  @Override
  public List<Split> splits() {
    return new ArrayList<>(TableScan.files(kernel));
  }

  @Override
  public long read(Split split, Collection<String> columns, KeyFilter filter, Batch.Sink out) {
    return new SplitRead(this, TableScan.DataFile.of(split), columns, filter, out).run();
  }

  @Override
  public TableStorage storage() {
    return new DeltaStorage(kernel);
  }

  TableScan scan(Collection<String> columns) {
    return scans.computeIfAbsent(Set.copyOf(columns), names -> new TableScan(kernel, names));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeltaSnapshot snapshot && kernel.equals(snapshot.kernel);
  }

  @Override
  public int hashCode() {
    return kernel.hashCode();
  }
}
