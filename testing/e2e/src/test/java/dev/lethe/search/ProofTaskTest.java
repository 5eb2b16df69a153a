package dev.lethe.search;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.rewrite.NearCluster;
import dev.lethe.fixture.Setups;
import dev.lethe.masking.RecordShaper;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.proof.Sought;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a cluster's worker proves without a key is what the eraser proves with its keys. */
class ProofTaskTest {
  @ParameterizedTest
  @CsvSource({"none,2", "hash,2", "encrypt,0"})
  void workerFindsTheSameOrLeavesTheFileToTheEraser(
      String masking, int doneThere, @TempDir Path home) {
    Deployment deployment =
        Setups.deployment(
            home,
            "subjects: {rider: {id: [rider_id]}}",
            Setups.contract(
                "t",
                "name: rider_id, type: string"
                    + (masking.equals("none") ? "" : ", pii: true, masking: " + masking),
                "name: name, type: string, pii: true",
                "name: memo, type: string"));
    TableScope scope = deployment.table("t");
    TableDefinition definition = new TableDefinition(deployment, scope);
    definition.fit();
    RecordShaper shaper = RecordShaper.masking(scope.contract(), deployment.keys());
    for (String memo : List.of("Ann Lee, 1 Elm Road", "Ann Lee rang")) {
      new Append(
              definition.table(),
              definition.table().require(),
              Stream.of(
                      "{'rider_id':'B','memo':'" + memo + "'}", "{'rider_id':'A','name':'Ann Lee'}")
                  .map(row -> shaper.shape(Setups.json(row)))
                  .toList(),
              List.of())
          .commit(Map.of());
    }
    SubjectType rider = deployment.settings().subject("rider");
    SubjectRef ann = new SubjectRef(1);
    IdentifierForms terms = new IdentifierForms(deployment);
    List<Fact> facts =
        List.of(
            new Fact("rider", ann, Fact.Kind.NAME, "Ann Lee", List.of(), true),
            new Fact("rider", ann, Fact.Kind.STREET, "1 Elm Road", List.of(), true));
    Sought sought =
        new Sought(
            Sought.Rules.of(deployment, Map.of(ann, rider), Set.of()),
            terms,
            SubjectMatcher.of(
                terms.ofId(rider, "A").stream().collect(toMap(term -> term, term -> List.of(ann))),
                () -> Profiles.of(facts, List.of())));
    NearCluster cluster = new NearCluster();

    Proof.Result there = new Proof(deployment, cluster).search(sought);
    Proof.Result here = new Proof(deployment, Cluster.NONE).search(sought);

    assertThat(cluster.done).isEqualTo(doneThere);
    assertThat(there.unsearched()).isEmpty();
    assertThat(there.hits()).containsExactlyInAnyOrderElementsOf(here.hits());
    assertThat(ProofFindings.standing(there.hits()))
        .extracting(hit -> hit.sighting().column() + " " + hit.sighting().kind())
        .containsExactlyInAnyOrder("memo name", "memo street");
    assertThat(there.coverage().bytes()).isPositive();
  }
}
