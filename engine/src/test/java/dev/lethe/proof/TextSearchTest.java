package dev.lethe.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Identifiers;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.MemoryConnector;
import dev.lethe.table.Snapshot;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the deep search sees a person's id. The table is in memory. */
class TextSearchTest {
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
    assertThat(search(deployment.table("rides"), rows)).isEmpty();
    assertThat(search(null, rows)).containsExactly(new TextSearch.Count("rider_id", false, ANN, 1));
  }

  @Test
  void eachRowCountsOnceInEachColumnAtAnyDepth() {
    List<Map<String, Object>> rows =
        List.of(
            Map.of("note", ID + " called about " + ID, "remark", "for " + ID),
            Map.of("note", "see " + ID, "photo", ("by " + ID).getBytes(UTF_8)),
            Map.of("stops", List.of(Map.of("place", ID), Map.of("place", ID))),
            Map.of("note", "RIDER-00012 is somebody else"));
    assertThat(search(deployment.table("rides"), rows))
        .containsExactlyInAnyOrder(
            new TextSearch.Count("Note", false, ANN, 2),
            new TextSearch.Count("remark", true, ANN, 1),
            new TextSearch.Count("photo", false, ANN, 1),
            new TextSearch.Count("stops[].place", false, ANN, 1));
  }

  private List<TextSearch.Count> search(
      @Nullable TableScope scope, List<Map<String, Object>> rows) {
    SubjectType rider = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    SubjectMatcher ann =
        SubjectMatcher.of(
            terms.ofId(rider, ID).stream().collect(toMap(term -> term, term -> List.of(ANN))));
    Snapshot snapshot = new MemoryConnector().create(deployment, "rides").append(rows).require();
    return new TextSearch(snapshot, scope, new Identifiers(List.of(rider), terms), ann)
        .in(snapshot.splits().get(0));
  }
}
