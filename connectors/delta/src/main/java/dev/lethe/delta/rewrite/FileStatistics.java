package dev.lethe.delta.rewrite;

import static dev.lethe.delta.FileBounds.MAX;
import static dev.lethe.delta.FileBounds.MIN;
import static dev.lethe.delta.FileBounds.NULLS;
import static dev.lethe.delta.FileBounds.find;
import static dev.lethe.delta.FileBounds.isValue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.delta.FileBounds;
import dev.lethe.delta.WriterFeatures;
import dev.lethe.json.Json;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;

/** The statistics that the log gets for a rewritten file: those of the old one, kept true. */
final class FileStatistics {
  private static final List<String> PARTS = List.of(MIN, MAX, NULLS);

  private final JsonNode old;
  private final FileRewrite.Result file;

  private final ObjectNode fresh = Json.object();

  FileStatistics(JsonNode oldAction, FileRewrite.Result file) {
    this.old = FileBounds.statisticsOf(oldAction);
    this.file = file;

    fresh.put(
        "numRecords",
        file.footer().getBlocks().stream().mapToLong(BlockMetaData::getRowCount).sum());
    PARTS.forEach(fresh::putObject);
  }

  /** Whether the log had no statistics as text, as when a checkpoint keeps them only as columns. */
  boolean wereUnknown() {
    return old.isEmpty();
  }

  /** Gives a column the statistics that it had, measured again if its values have changed. */
  void keep(FileColumns.Leaf leaf) {
    if (!isSingleValue(leaf)) {
      return;
    }
    // Engines answer MIN and MAX from the log, so the bounds of rows that are gone cannot stay.
    // A decimal is measured in any case, since reading its bounds as JSON has rounded them.
    boolean unchanged = !isEncodedAfresh(leaf) && !(type(leaf) instanceof DecimalType);
    Map<String, JsonNode> measured = unchanged && !wereUnknown() ? Map.of() : measure(leaf);
    List<String> names = names(leaf);
    for (String part : PARTS) {
      JsonNode before = find(old, part, names(leaf));
      JsonNode now =
          wereUnknown() || (!unchanged && before.isValueNode()) ? measured.get(part) : before;
      if (now != null && isValue(now)) {
        ObjectNode parent = fresh.withObjectProperty(part);
        for (String name : names.subList(0, names.size() - 1)) {
          parent = parent.withObjectProperty(name);
        }
        parent.set(names.get(names.size() - 1), now);
      }
    }
  }

  /** See {@link FileBounds}. Clustering demands bounds in any case. */
  String json() {
    boolean unbounded =
        (!wereUnknown() && !old.hasNonNull(MIN))
            || file.leaves().stream().anyMatch(this::hasLostBounds);
    return Json.write(
        unbounded && !WriterFeatures.isClustered(file.table()) ? FileBounds.without(fresh) : fresh);
  }

  private boolean hasLostBounds(FileColumns.Leaf leaf) {
    String top = leaf.top().getName();
    String listed = file.table().getTableProperties().get("delta.dataSkippingStatsColumns");
    boolean expected =
        isSingleValue(leaf)
            && !(type(leaf) instanceof BinaryType)
            && !file.table().getPartitionColumnNames().contains(top)
            && (wereUnknown() || isValue(find(old, MIN, names(leaf))))
            && (listed == null
                || Pattern.compile("(?i)(^|[,`\\s])" + Pattern.quote(top) + "($|[,.`\\s])")
                    .matcher(listed)
                    .find());
    return expected && FileBounds.lack(fresh, names(leaf));
  }

  private boolean isEncodedAfresh(FileColumns.Leaf leaf) {
    return !file.sameRows() || file.changed().contains(leaf);
  }

  private Map<String, JsonNode> measure(FileColumns.Leaf leaf) {
    Statistics<?> all = Statistics.createStats(leaf.column().getPrimitiveType());
    boolean counted = true;
    // The bounds of a chunk that was copied may leave out NaN, which Delta counts as the highest.
    boolean bounded =
        isEncodedAfresh(leaf)
            || !(type(leaf) instanceof DoubleType || type(leaf) instanceof FloatType);
    for (BlockMetaData group : file.footer().getBlocks()) {
      Statistics<?> own =
          group.getColumns().stream()
              .filter(one -> Arrays.equals(one.getPath().toArray(), leaf.column().getPath()))
              .findFirst()
              .orElseThrow()
              .getStatistics();
      if (own == null || own.isEmpty()) {
        return Map.of();
      }
      counted &= own.isNumNullsSet();
      bounded &= own.hasNonNullValue() || own.getNumNulls() == group.getRowCount();
      all.mergeStatistics(own);
    }
    Map<String, JsonNode> measured = new HashMap<>();
    if (counted) {
      measured.put(NULLS, JsonNodeFactory.instance.numberNode(all.getNumNulls()));
    } else if (!isEncodedAfresh(leaf)) {
      measured.put(NULLS, find(old, NULLS, names(leaf)));
    }
    if (bounded
        && all.hasNonNullValue()
        && isValue(measured.getOrDefault(NULLS, NullNode.instance))) {
      LongSummaryStatistics times = file.int96Times().get(leaf);
      Optional<JsonNode> min =
          LogBounds.LOWEST.of(times == null ? all.genericGetMin() : times.getMin(), leaf);
      Optional<JsonNode> max =
          LogBounds.HIGHEST.of(times == null ? all.genericGetMax() : times.getMax(), leaf);
      if (min.isPresent() && max.isPresent()) {
        measured.putAll(Map.of(MIN, min.get(), MAX, max.get()));
      }
    }
    return measured;
  }

  private static boolean isSingleValue(FileColumns.Leaf leaf) {
    return leaf.column().getMaxRepetitionLevel() == 0 && leaf.innermost().stored().isPrimitive();
  }

  private static DataType type(FileColumns.Leaf leaf) {
    return leaf.innermost().field().getDataType();
  }

  private static List<String> names(FileColumns.Leaf leaf) {
    return leaf.nodes().stream().map(node -> ColumnMapping.getPhysicalName(node.field())).toList();
  }
}
