package dev.lethe.delta.rewrite;

import dev.lethe.delta.DeltaTypes;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** A Parquet file's columns, each laid beside the field of the table that it stores. */
final class FileColumns {
  /**
   * A field on the way down to a stored column.
   *
   * @param steps its path in the table, in lower case
   * @param present the definition level from which it is not null
   * @param repeats the repetition level at which a further value of it begins
   */
  record Node(List<String> steps, StructField field, Type stored, int present, int repeats) {}

  /** One stored column, and the fields that contain it, from the top down. */
  record Leaf(ColumnDescriptor column, List<Node> nodes) {
    StructField top() {
      return nodes.get(0).field();
    }

    Node innermost() {
      return nodes.get(nodes.size() - 1);
    }
  }

  /** No contract's path can name a map's keys, which go only with the whole map. */
  private static final String KEY = "{key}";

  private final MessageType file;
  private final boolean byId;
  private final List<Leaf> leaves = new ArrayList<>();

  FileColumns(Snapshot snapshot, MessageType file) {
    this.file = file;
    this.byId = "id".equals(snapshot.getTableProperties().get("delta.columnMapping.mode"));
    members(snapshot.getSchema(), file, List.of(), List.of());
  }

  /** In the file's order. A column that the table has dropped, or never had, is left out. */
  List<Leaf> leaves() {
    return leaves;
  }

  boolean hasOthers() {
    return leaves.size() < file.getColumns().size();
  }

  /** The file's schema with only these columns. */
  MessageType schemaOf(List<Leaf> some) {
    Set<List<String>> paths =
        some.stream().map(leaf -> List.of(leaf.column().getPath())).collect(Collectors.toSet());
    return new MessageType(file.getName(), kept(file, List.of(), paths));
  }

  private static List<Type> kept(GroupType group, List<String> path, Set<List<String>> paths) {
    List<Type> kept = new ArrayList<>();
    for (Type member : group.getFields()) {
      List<String> below = plus(path, member.getName());
      List<Type> inside =
          member.isPrimitive() ? List.of() : kept(member.asGroupType(), below, paths);
      if (paths.contains(below)) {
        kept.add(member);
      } else if (!inside.isEmpty()) {
        kept.add(member.asGroupType().withNewFields(inside));
      }
    }
    return kept;
  }

  private void members(StructType struct, GroupType stored, List<String> path, List<Node> above) {
    int before = leaves.size();
    for (Type member : stored.getFields()) {
      struct.fields().stream()
          .filter(field -> isStoredAs(field, member))
          .findFirst()
          .ifPresent(field -> walk(field, member, path, above));
    }
    // With no member left, nothing would say in which rows the struct is null.
    if (leaves.size() == before) {
      throw new NeedsSpark();
    }
  }

  private boolean isStoredAs(StructField field, Type stored) {
    if (byId && stored.getId() != null) {
      return Long.valueOf(stored.getId().intValue())
          .equals(field.getMetadata().get("delta.columnMapping.id"));
    }
    return ColumnMapping.getPhysicalName(field).equalsIgnoreCase(stored.getName());
  }

  private void walk(StructField field, Type stored, List<String> parent, List<Node> above) {
    List<String> path = plus(parent, stored.getName());
    String[] names = path.toArray(String[]::new);
    List<String> steps =
        plus(
            above.isEmpty() ? List.of() : above.get(above.size() - 1).steps(),
            field.getName().toLowerCase(Locale.ROOT));
    List<Node> nodes =
        plus(
            above,
            new Node(
                steps,
                field,
                stored,
                file.getMaxDefinitionLevel(names),
                file.getMaxRepetitionLevel(names)));
    DataType type = field.getDataType();
    if (stored.isRepetition(Type.Repetition.REPEATED)
        || (stored.isPrimitive() && !DeltaTypes.children(type).isEmpty())) {
      throw new NeedsSpark();
    }
    if (stored.isPrimitive()) {
      leaves.add(new Leaf(file.getColumnDescription(names), nodes));
    } else if (type instanceof StructType struct) {
      members(struct, stored.asGroupType(), path, nodes);
    } else if (type instanceof ArrayType || type instanceof MapType) {
      GroupType entry = entry(stored.asGroupType(), type instanceof MapType ? 2 : 1);
      if (type instanceof MapType map) {
        walk(
            new StructField(KEY, map.getKeyType(), false),
            entry.getType(0),
            plus(path, entry.getName()),
            nodes);
      }
      walk(
          DeltaTypes.children(type).get(0),
          entry.getType(entry.getFieldCount() - 1),
          plus(path, entry.getName()),
          nodes);
    } else {
      // A variant, whose parts change only together.
      file.getColumns().stream()
          .filter(column -> Collections.indexOfSubList(List.of(column.getPath()), path) == 0)
          .forEach(column -> leaves.add(new Leaf(column, nodes)));
    }
  }

  /**
   * The repeated group inside a list or a map. Parquet's older ways of writing those go to Spark.
   */
  private static GroupType entry(GroupType stored, int fields) {
    Type entry = stored.getType(0);
    if (stored.getFieldCount() != 1
        || entry.isPrimitive()
        || !entry.isRepetition(Type.Repetition.REPEATED)
        || entry.asGroupType().getFieldCount() != fields
        || entry.getName().equals("array")
        || entry.getName().endsWith("_tuple")) {
      throw new NeedsSpark();
    }
    return entry.asGroupType();
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
