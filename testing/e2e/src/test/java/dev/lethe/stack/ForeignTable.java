package dev.lethe.stack;

import static dev.lethe.stack.TestDeployment.summary;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.delta.Kernel;
import dev.lethe.json.Json;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import io.delta.kernel.TableManager;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.actions.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;

/** Checks on a table that another program wrote, with rider A to erase and B and C to keep. */
abstract class ForeignTable extends Scenario {
  /** What the evidence says has rewritten the table. */
  protected String rewriter;

  /** What Lethe's commits must leave as it is. */
  protected List<Object> definition() {
    SnapshotImpl snapshot =
        (SnapshotImpl)
            TableManager.loadSnapshot(lake.table("riders").folder().toString())
                .build(Kernel.of(lake.table("riders").folder()).engine());
    Map<String, String> properties = new TreeMap<>(snapshot.getMetadata().getConfiguration());
    properties.keySet().removeIf(key -> key.startsWith("lethe."));
    Protocol protocol = snapshot.getProtocol();
    Set<String> features = new TreeSet<>(protocol.getWriterFeatures());
    // Delta's protocol says that these imply another feature, which any commit may then spell out.
    Map.of("rowTracking", "domainMetadata", "variantShredding-preview", "variantType")
        .forEach(
            (feature, implied) -> {
              if (features.contains(feature)) {
                features.add(implied);
              }
            });
    Set<String> domains = new TreeSet<>(snapshot.getActiveDomainMetadataMap().keySet());
    // It also has every writer keep the highest row id, which delta-rs does not.
    if (features.contains("rowTracking")) {
      domains.add("delta.rowTracking");
    }
    return List.of(
        protocol.getMinReaderVersion(),
        protocol.getMinWriterVersion(),
        features,
        snapshot.getMetadata().getId(),
        Json.read(snapshot.getMetadata().getSchemaString(), JsonNode.class, "The schema"),
        properties,
        domains);
  }

  /** Erases and purges A, and holds the table to what {@code read} gave of the others before. */
  protected void eraseAndPurge(Callable<List<String>> read) throws Exception {
    List<String> others = read.call().stream().filter(row -> !row.contains(SECRET)).toList();
    List<Object> definition = definition();
    assertThat(others).hasSize(2);
    assertThat(residue()).isNotEmpty();
    lake.eraser();
    RequestState request = lake.await(lake.apply("A"), state -> state.status() != Status.ACCEPTED);
    assertThat(summary(request))
        .as(request.tables().toString())
        .containsExactly("riders applied 1 1");
    rewriter = request.tables().get(0).rewriter();
    purge(0);
    assertThat(residue()).isEmpty();
    assertThat(read.call()).hasSize(3).containsAll(others);
    assertThat(definition()).isEqualTo(definition);
  }

  protected void isRefused(String... words) {
    lake.eraser();
    Outcome table = lake.await(lake.apply("A"), Status.INCOMPLETE).tables().get(0);
    assertThat(table.notes().get(0)).contains(words).doesNotContain(SECRET);
  }

  /** Gives the table a feature that no engine here can, by editing its first commit. */
  protected void addFeatureByHand(String feature, boolean forReadersToo) throws IOException {
    Path commit = lake.table("riders").log().resolve("00000000000000000000.json").path();
    String features = "[\"" + feature + "\"]";
    Files.writeString(
        commit,
        Files.readString(commit)
            .replaceFirst(
                "\\{\"protocol\":.*",
                "{\"protocol\":{\"minWriterVersion\":7,\"writerFeatures\":"
                    + features
                    + (forReadersToo
                        ? ",\"minReaderVersion\":3,\"readerFeatures\":" + features
                        : ",\"minReaderVersion\":1")
                    + "}}"));
  }
}
