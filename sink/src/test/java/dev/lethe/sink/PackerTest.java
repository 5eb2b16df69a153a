package dev.lethe.sink;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.Append;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.LogWriter;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableScan;
import dev.lethe.fixture.Awkward;
import dev.lethe.fixture.MemoryRegistry;
import dev.lethe.fixture.Setups;
import dev.lethe.record.MaskedFormat;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.suppression.Suppression;
import dev.lethe.suppression.SuppressionIndex;
import io.delta.kernel.Snapshot;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A seeded property test: packing gives the rows that decoding gives, and lets nobody through. */
class PackerTest {
  private static final String SUBJECTS =
      "subjects: {rider: {id: [rider_id], links: {email: {from: t.email, columns: [email], match:"
          + " email}}}}";

  @ParameterizedTest
  @CsvSource({"1,string,''", "2,string,city", "3,long,day"})
  void packedRowsAreTheDecodedOnes(
      long seed, String idType, String partitionBy, @TempDir Path folder) {
    Deployment deployment = withEveryFlatType(folder, idType, partitionBy);
    StreamedTable table = new StreamedTable(deployment, "t");
    TableDefinition definition = table.definition();
    definition.fit();
    MemoryRegistry registry = new MemoryRegistry();
    Schema masked = new MaskedFormat(table.scope().contract()).schema();
    int schemaId = registry.register("t.masked", masked);
    SuppressionIndex index = suppressed(deployment);
    ErasedRowFilter suppressor = new ErasedRowFilter(table, index, index);
    Packer packer =
        Packer.of(table, definition.table().require(), registry, suppressor).orElseThrow();
    Random random = new Random(seed);
    List<Change> decoded = new ArrayList<>();
    try (Packer.Pages pages = packer.pages(Instant.EPOCH)) {
      for (int offset = 0; offset < (seed == 1 ? 100_000 : 1500); offset++) {
        GenericRecord record = Awkward.record(random, masked);
        record.put(
            "city",
            partitionBy.equals("city")
                ? Awkward.pick(random, Arrays.asList("a b:c%", "", null))
                : record.get("city"));
        record.put(
            "day",
            partitionBy.equals("day")
                ? Awkward.pick(random, Arrays.asList(-1, 20_000, null))
                : record.get("day"));
        // Late, so that a column outgrows its dictionary and fills several pages.
        record.put("note", offset > 9000 && offset % 7 > 0 ? "n" + offset : record.get("note"));
        byte[] whole = Awkward.framed(schemaId, record);
        Packed packed =
            new Packed(
                offset % 5 == 0 && partitionBy.isEmpty() ? Awkward.damaged(random, whole) : whole,
                3,
                offset,
                false);
        assertThat(packer.takes(packed.value())).isTrue();
        if (pages.add(packed)) {
          Change change = new Unpacker(table, registry).unpack(packed);
          assertThat(suppressor.filter(change)).contains(change);
          assertThat(suppressor.isClear(packed.value())).isTrue();
          change.row().put(dev.lethe.table.Schema.INGESTED_AT, Instant.EPOCH);
          decoded.add(change);
          assertSameRow(packer.row(packed).orElseThrow(), change);
        }
      }
      Append append = TableWriter.append(definition, definition.table().require(), List.of());
      pages.addTo(append);
      append.commit(Map.of());
    }
    List<Map<String, Object>> packed = TableScan.rows(definition.table().require());
    Snapshot before = definition.table().require();
    Append plain = TableWriter.append(definition, before, decoded);
    plain.commit(
        Map.of(),
        TableScan.files(before).stream().map(file -> LogWriter.removal(file.action())).toList());
    assertThat(packed).hasSize(decoded.size()).hasSizeGreaterThan(seed == 1 ? 20_000 : 200);
    assertThat(Set.copyOf(packed).equals(Set.copyOf(TableScan.rows(definition.table().require()))))
        .as("the rows are equal")
        .isTrue();
    assertThat(statistics(definition.table(), before.getVersion()))
        .isEqualTo(statistics(definition.table(), before.getVersion() + 1));
  }

  private static Set<String> statistics(LakeTable table, long version) {
    return table.actions(version).orElseThrow().stream()
        .filter(action -> action.has("add"))
        .map(action -> action.at("/add/partitionValues") + action.at("/add/stats").asText())
        .collect(toSet());
  }

  private static SuppressionIndex suppressed(Deployment deployment) {
    SubjectType rider = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    Set<Term> known = new HashSet<>(terms.ofLink(rider, rider.links().get(0), "ann@example.com"));
    Stream.of(
            "r1",
            "42",
            "é",
            "+447700900123",
            "0b1e55ed-0000-4000-8000-00000000000a",
            "ab".repeat(32))
        .forEach(id -> known.addAll(terms.ofId(rider, id)));
    SuppressionIndex index =
        new SuppressionIndex(deployment.keys().suppression(), Clock.systemUTC());
    index.add(
        Suppression.of(deployment.keys().suppression(), new SubjectRef(1), Instant.now(), known));
    return index;
  }

  private static void assertSameRow(Change stillPacked, Change decoded) {
    stillPacked.row().put(dev.lethe.table.Schema.INGESTED_AT, Instant.EPOCH);
    assertThat(decoded.row().equals(stillPacked.row())).as("the row is the decoded one").isTrue();
  }

  private static Deployment withEveryFlatType(Path folder, String idType, String partitionBy) {
    return Setups.deployment(
        folder,
        SUBJECTS,
        Setups.contract(
                "t",
                "name: city, type: string",
                "name: note, type: string",
                "name: rider_id, type: " + idType,
                "name: email, type: string, pii: true",
                "name: day, type: date",
                "name: at, type: timestamp",
                "name: N, type: int32",
                "name: f, type: float32",
                "name: d, type: double",
                "name: b, type: boolean",
                "name: fare, type: 'decimal(9,2)'",
                "name: big, type: 'decimal(18,0)'")
            + "materialization: {partition_by: ["
            + partitionBy
            + "]}");
  }
}
