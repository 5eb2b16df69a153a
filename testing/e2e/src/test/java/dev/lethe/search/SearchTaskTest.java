package dev.lethe.search;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.Append;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.rewrite.NearCluster;
import dev.lethe.fixture.Setups;
import dev.lethe.masking.RecordShaper;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Snapshot;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a cluster's worker finds without a key is what the eraser finds with its keys. */
class SearchTaskTest {
  @ParameterizedTest
  @CsvSource({"none,2", "hash,2", "encrypt,0"})
  void workerFindsTheSameOrLeavesTheFileToTheEraser(
      String masking, int doneThere, @TempDir Path home) {
    Deployment deployment =
        Setups.deployment(
            home,
            "subjects: {rider: {id: [rider_id], links: {phone: {from: t.phone, columns: [phone],"
                + " match: phone}}}}",
            Setups.contract(
                "t",
                "name: rider_id, type: string"
                    + (masking.equals("none") ? "" : ", pii: true, masking: " + masking),
                "name: phone, type: string, pii: true",
                "name: 'stops[].place', type: string, pii: true"));
    TableScope scope = deployment.table("t");
    TableDefinition definition = new TableDefinition(deployment, scope);
    definition.fit();
    RecordShaper shaper = RecordShaper.masking(scope.contract(), deployment.keys());
    for (String other : List.of("'rider_id':'B'", "'phone':'+44 7700 900123'")) {
      new Append(
              definition.table(),
              definition.table().require(),
              Stream.of("{" + other + "}", "{'rider_id':'A','stops':[{'place':'home'}]}")
                  .map(row -> shaper.shape(Setups.json(row)))
                  .toList(),
              List.of())
          .commit(Map.of());
    }
    SubjectType rider = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    SubjectMatcher wanted =
        SubjectMatcher.of(
            Stream.concat(
                    terms.ofId(rider, "A").stream(),
                    terms.ofLink(rider, rider.links().get(0), "+447700900123").stream())
                .collect(toMap(term -> term, term -> List.of(new SubjectRef(1)))));
    Snapshot snapshot = DeltaSnapshot.of(definition.table().require());
    NearCluster cluster = new NearCluster();

    Findings there = new TableSearch(deployment, scope, wanted, false, cluster).at(snapshot);
    Findings here = new TableSearch(deployment, scope, wanted, false).at(snapshot);

    assertThat(cluster.done).isEqualTo(doneThere);
    assertThat(there.matches()).hasSize(3).isEqualTo(here.matches());
    assertThat(there)
        .usingRecursiveComparison()
        .comparingOnlyFields("forms", "typesWithoutId", "rows")
        .isEqualTo(here);
    assertThat(there.matchedRows().values())
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactlyElementsOf(here.matchedRows().values());
  }
}
