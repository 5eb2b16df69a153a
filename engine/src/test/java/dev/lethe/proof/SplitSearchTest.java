package dev.lethe.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.MemoryConnector;
import dev.lethe.table.Snapshot;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the proof sees a person's long id. The table is in memory. */
class SplitSearchTest {
  private static final SubjectRef ANN = new SubjectRef(1);
  private static final String ID = "RIDER-0001";

  private Deployment deployment;

  @BeforeEach
  void deploy(@TempDir Path home) {
    deployment =
        Setups.deployment(
            home,
            "subjects: {rider: {id: [rider_id]}}",
            Setups.contract(
                "rides",
                "name: rider_id, type: string",
                "name: Note, type: string",
                "name: remark, type: string, pii: true",
                "name: photo, type: binary",
                "name: 'stops[].place', type: string"));
  }

  @Test
  void idIsExpectedInItsOwnColumnOnlyWhereAContractSaysSo() {
    List<Map<String, Object>> rows = List.of(Map.of("rider_id", ID));
    assertThat(findings(deployment.table("rides"), rows)).isEmpty();
    assertThat(findings(null, rows)).containsExactly("rider_id 1");
  }

  @Test
  void eachRowCountsOnceInEachColumnAtAnyDepth() {
    List<Map<String, Object>> rows =
        List.of(
            Map.of("note", ID + " called about " + ID, "remark", "for " + ID),
            Map.of("note", "see " + ID, "photo", ("by " + ID).getBytes(UTF_8)),
            Map.of("stops", List.of(Map.of("place", ID), Map.of("place", ID))),
            Map.of("note", "RIDER-00012 is somebody else"));
    assertThat(findings(deployment.table("rides"), rows))
        .containsExactlyInAnyOrder("Note 2", "remark 1", "photo 1", "stops[].place 1");
  }

  private List<String> findings(TableScope scope, List<Map<String, Object>> rows) {
    SubjectType rider = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    SubjectMatcher ann =
        SubjectMatcher.of(
            terms.ofId(rider, ID).stream().collect(toMap(term -> term, term -> List.of(ANN))));
    Snapshot snapshot = new MemoryConnector().create(deployment, "rides").append(rows).require();
    Sought sought =
        new Sought(Sought.Rules.of(deployment, Map.of(ANN, rider), Set.of()), terms, ann);
    return new SplitSearch(snapshot, scope, sought)
        .in(snapshot.splits().get(0)).stream()
            .filter(count -> count.sighting().meaning() == Sighting.Meaning.FINDING)
            .map(count -> count.sighting().column() + " " + count.rows())
            .toList();
  }
}
