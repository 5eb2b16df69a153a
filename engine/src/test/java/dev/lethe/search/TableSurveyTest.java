package dev.lethe.search;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.Field;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Reason;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.table.MemoryConnector;
import dev.lethe.table.MemoryTable;
import dev.lethe.table.Mounts;
import dev.lethe.table.OpenTables;
import dev.lethe.table.Schemas;
import dev.lethe.table.TableMarks;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whose rows a search finds, and when finding none can be believed. The tables are in memory. */
class TableSurveyTest {
  private static final SubjectRef ANN = new SubjectRef(1);

  private final MemoryConnector memory = new MemoryConnector();
  private Deployment deployment;
  private SubjectType rider;
  private TableScope scope;
  private IdentifierForms terms;
  private SubjectMatcher ann;

  @BeforeEach
  void deploy(@TempDir Path home) {
    deployment =
        Setups.deployment(
            home,
            "subjects: {rider: {id: [rider_id], links: {email: {from: riders.email, columns:"
                + " [email], match: email}}}}",
            Setups.contract(
                "riders", "name: rider_id, type: string", "name: email, type: string, pii: true"),
            Setups.contract(
                "rides",
                "name: rider_id, type: string",
                "name: email, type: string, pii: true",
                "name: note, type: string, pii: true"));
    Mounts.mount(deployment, memory);
    rider = deployment.settings().subject("rider");
    scope = deployment.table("rides");
    terms = new IdentifierForms(deployment);
    ann =
        SubjectMatcher.of(
            Stream.concat(
                    terms.ofId(rider, "A").stream(),
                    terms.ofLink(rider, rider.links().get(0), "ann@example.com").stream())
                .collect(toMap(term -> term, term -> List.of(ANN))));
  }

  @Test
  void rowWithAnIdBelongsToThatIdWhoeversAddressItHas() {
    Findings found =
        search(
            "{'rider_id':'B','email':'ann@example.com'}",
            "{'rider_id':'A','email':'bob@example.com'}",
            "{'email':'Ann@Example.com'}",
            "{'email':'bob@example.com'}");
    assertThat(found.rows()).isEqualTo(4);
    assertThat(found.unerased(ann)).isEqualTo(Map.of(ANN, 2L));
    assertThat(found.matchedRows().values().stream().flatMap(keys -> keys.values().stream()))
        .containsExactlyInAnyOrder(new int[] {1}, new int[] {2});
  }

  @Test
  void rowWithNothingPersonalLeftIsFoundAndNeedsNoErasure() {
    Findings found = search("{'rider_id':'A'}");
    assertThat(found.matches()).hasSize(1);
    assertThat(found.unerased(ann)).isEmpty();
  }

  @Test
  void idThatIsStoredAsOurTokenIsFound() {
    Findings found = search("{'rider_id':'" + terms.token("A") + "','note':'late'}");
    assertThat(found.unerased(ann)).isEqualTo(Map.of(ANN, 1L));
  }

  @Test
  void nextSearchReadsOnlyTheNewSplits() {
    MemoryTable rides = rides("{'rider_id':'A','note':'one'}");
    TableSearch search = survey().search(scope);
    rides.append(rows("{'rider_id':'A','note':'two'}"));
    assertThat(search.at(rides.require()).unerased(ann)).isEqualTo(Map.of(ANN, 2L));
    assertThat(rides.reads()).isEqualTo(rides.require().splits());
  }

  @Test
  void newConstraintHasEverySplitReadAgain() {
    MemoryTable rides = rides("{'rider_id':'A','note':'one'}");
    TableSearch search = survey().search(scope);
    rides.constrain("has_note", "NOTE IS NOT NULL");
    TableLayout layout = search.at(rides.require()).layout();
    assertThat(rides.reads()).hasSize(2);
    assertThat(layout.neverNull(true)).extracting(Field::path).containsExactly("note");
    assertThat(layout.neverNull(false)).isEmpty();
  }

  @Test
  void tableThatCannotBeReadStopsNoOther() {
    memory.create(deployment, "riders").fail("The disk is gone.");
    rides("{'rider_id':'A','note':'one'}");
    TableSurvey survey = survey();
    assertThat(survey.failure(deployment.table("riders")).map(Obstacle::reason))
        .contains(Reason.UNREADABLE);
    assertThat(survey.findings(scope).orElseThrow().unerased(ann)).isEqualTo(Map.of(ANN, 1L));
  }

  @Test
  void missingLinkSourceMattersOnlyOnceARowHasNoId() {
    MemoryTable rides = rides("{'rider_id':'B','email':'bob@example.com'}");
    assertThat(obstacles()).isEmpty();
    rides.append(rows("{'email':'bob@example.com'}"));
    assertThat(obstacles()).containsExactly(Reason.LINK_SOURCE);
    memory.create(deployment, "riders");
    assertThat(obstacles()).isEmpty();
  }

  @Test
  void renamedIdColumnIsNotTakenForAnAbsentPerson() {
    withColumns("customer", "email", "note");
    assertThat(obstacles()).containsExactly(Reason.KEY_COLUMN);
  }

  @Test
  void renamedPersonalColumnIsAMismatch() {
    withColumns("rider_id", "email", "remark");
    assertThat(obstacles()).containsExactly(Reason.CONTRACT_MISMATCH);
  }

  @Test
  void tableOfAnotherTokenKeyCannotBeBelieved() {
    rides("{'rider_id':'B'}")
        .setProperties(
            new TableMarks(1, "another", Map.of(), List.of(), List.of(), false, null, null)
                .asProperties());
    assertThat(obstacles()).containsExactly(Reason.WRONG_KEY);
  }

  @Test
  void foreignHashesNeedASaltUntilAClearValueShowsThemToBeOurTokens() {
    rides("{'rider_id':'" + terms.token("B") + "'}");
    assertThat(obstacles()).containsExactly(Reason.NO_SALT);
    memory.create(deployment, "riders").append(rows("{'rider_id':'B'}"));
    assertThat(obstacles()).isEmpty();
  }

  private void withColumns(String... names) {
    memory.table(deployment.folder(scope.contract())).create(Schemas.ofText(names));
  }

  private MemoryTable rides(String... rows) {
    return memory.create(deployment, "rides").append(rows(rows));
  }

  private static List<Map<String, Object>> rows(String... rows) {
    return Arrays.stream(rows).map(Setups::json).toList();
  }

  private Findings search(String... rows) {
    rides(rows);
    return survey().findings(scope).orElseThrow();
  }

  private TableSurvey survey() {
    return new TableSurvey(
        deployment, Set.of(rider), ann, false, new OpenTables(deployment), Cluster.NONE);
  }

  private List<Reason> obstacles() {
    TableSurvey survey = survey();
    return survey
        .reach()
        .assess(
            survey.findings(scope).orElseThrow(),
            new CoverageCheck.Knowledge(rider, false, false, false, Set.of(), Map.of()))
        .obstacles()
        .stream()
        .map(Obstacle::reason)
        .toList();
  }
}
