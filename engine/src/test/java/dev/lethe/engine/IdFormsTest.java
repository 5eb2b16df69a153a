package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.contract.FieldType;
import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.request.Step;
import dev.lethe.subject.StandIns;
import dev.lethe.table.TableMarks;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Ids that are hashed, spelt in another way, or replaced. */
class IdFormsTest extends MemoryDeployment {
  private static final String PEPPER = RIDER + "existing_hashes: {salt: pepper}";
  private static final String GUESS = RIDER + "existing_hashes: {salt: guess}";
  private static final String SILVER = contract("silver", ID, NAME);
  private static final String INT_ID = "name: rider_id, type: int";

  private RequestState planUnder(String settings) {
    configure(settings);
    return reach(plan("A"), Status.PLANNED);
  }

  private void writeSilver() {
    writeRiders("silver", Hmac.sha256("pepperA") + " Ann", Hmac.sha256("pepperB") + " Bob");
  }

  @Test
  void missingOrWrongSaltOrKeyIsUnreachableAndNeverNoMatch() throws IOException {
    configure(RIDER, RIDERS, SILVER);
    writeSilver();
    assertThat(planUnder(GUESS).table("silver").orElseThrow().notes().get(0)).contains("untested");

    writeRiders("riders", "A Ann", "B Bob");
    assertThat(planUnder(RIDER).table("silver"))
        .get()
        .extracting(Outcome::status, Outcome::reason)
        .containsExactly(Status.UNREACHABLE, Reason.NO_SALT);
    assertThat(planUnder(GUESS).table("silver"))
        .get()
        .extracting(Outcome::status, Outcome::reason)
        .containsExactly(Status.UNREACHABLE, Reason.WRONG_SALT);
    String id = reach(apply("A"), Status.INCOMPLETE).id();

    planUnder(PEPPER);
    assertThat(summary(reach(id, Status.APPLIED)))
        .containsExactly("riders applied 1 1", "silver applied 1 1");
    assertThat(rows("silver", "name")).containsExactlyInAnyOrder("null", "Bob");

    TableMarks marks =
        new TableMarks(
            TableMarks.FORMAT,
            deployment.keys().token().fingerprint(),
            Map.of(),
            List.of(),
            List.of(),
            false,
            null,
            null);
    List.of("riders", "silver").forEach(name -> table(name).setProperties(marks.asProperties()));
    Files.delete(folder.resolve("keys/token.key"));
    assertThat(planUnder(PEPPER).tables())
        .extracting(Outcome::reason)
        .containsOnly(Reason.WRONG_KEY);
  }

  @Test
  void leadingZerosMeanTheNumberOnlyWhereAllIdsAreNumbers() {
    String numbered = contract("riders", "name: rider_id, type: long", NAME);
    configure(RIDER, numbered);
    write("riders", "{'rider_id':7,'name':'Ann'}", "{'rider_id':8,'name':'Bob'}");
    assertThat(summary(reach(apply("007"), Status.APPLIED))).containsExactly("riders applied 1 1");

    configure(RIDER, numbered, contract("texts", ID, NAME));
    writeRiders("texts", "008 Cy", "8 Bob");

    RequestState mixed = reach(apply("008"), Status.APPLIED);
    assertThat(summary(mixed)).containsExactly("riders no_match 0 0", "texts applied 1 1");
    assertThat(mixed.outcome().notCovered()).contains(new Outcome.Gap("id_form", "riders"));
    assertThat(mixed.tables().get(0).notes().get(0)).contains("leading zeros");
  }

  @Test
  void aRestoredIdThatLooksLikeAStandInIsFoundThoughItIsTheOnlyPersonalValue() {
    configure(RIDER, contract("riders", INT_ID + ", pii: true, required: true"));
    write("riders", "{'rider_id':-2100000000}", "{'rider_id':2}");
    reach(apply("-2100000000"), Status.APPLIED);
    table("riders").restore(1);

    recheck();

    assertThat(rows("riders", "rider_id")).hasSize(2).doesNotContain("-2100000000");
  }

  @Test
  void anUnlinkedIdNeverBecomesSomeoneElses() {
    configure(
        "subjects: {rider: {id: [rider_id], unlink: true}}",
        contract("riders", INT_ID, NAME),
        contract("trips", INT_ID));
    write("riders", "{'rider_id':1,'name':'Ann'}");
    write("trips", "{'rider_id':1}");
    String id = apply("1");
    List<Object> taken = new ArrayList<>();
    start(
        step -> {
          if (step == Step.LINKS_SEALED && taken.isEmpty()) {
            taken.add(firstStandIn(request(id).request()));
            write("riders", "{'rider_id':" + taken.get(0) + ",'name':'Bob'}");
          }
        });

    reach(id, Status.APPLIED);

    String standIn = rows("trips", "rider_id").get(0);
    assertThat(standIn).isNotIn("1", taken.get(0).toString());
    assertThat(riders()).containsExactlyInAnyOrder(standIn + " null", taken.get(0) + " Bob");
  }

  private Object firstStandIn(Event.Accepted request) {
    String seed = new SealedIds(deployment).open(request).orElseThrow().seed();
    String bits = new Hmac(seed.getBytes(UTF_8)).hex(request.subjects().get(0).hex());
    return StandIns.of(FieldType.Primitive.INT, HexFormat.of().parseHex(bits));
  }
}
