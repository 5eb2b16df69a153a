package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.ledger.Caveat;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.request.Lifecycle;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A table leaves the scope of an open request. No profile has the values that it lost. */
class LostContractTest extends MariasLake {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final String KEY = "name: customer_id, type: long";
  private static final String VISITS =
      contract("visits", KEY, "name: ailment, type: string, pii: true");

  private String appliedThenNarrowed(String owner) {
    openShop("", VISITS);
    write("visits", "{'customer_id':" + owner + ",'ailment':'gout'}");
    String id = reach(eraseMaria(), Status.APPLIED).id();
    configure(customer(""), CUSTOMERS, contract("visits", "name: ailment, type: string"));
    purge();
    after(HOUR, id);
    purge();
    return id;
  }

  @Test
  void requestStaysOpenUntilTheContractIsBack() {
    String id = appliedThenNarrowed("1");
    assertThat(after(HOUR, id).status()).isEqualTo(Status.INCOMPLETE);
    assertThat(table("visits").stored()).contains("gout");

    configure(customer(""), CUSTOMERS, VISITS);
    reach(id, Status.APPLIED);
    purge();
    reach(id, Status.COMPLETE);
    assertThat(table("visits").stored()).doesNotContain("gout");
  }

  @Test
  void waiverLetsItGoOnAndSaysSo() {
    String id = appliedThenNarrowed("1");
    assertThat(Lifecycle.waivable(request(id).status(), request(id).outcome().notCovered()))
        .containsExactly("visits.*");

    append(new Event.Waived(id, "visits", "*", "dropped by its owner", null));
    reach(id, Status.APPLIED);
    purge();
    assertThat(reach(id, Status.COMPLETE).outcome().caveats()).containsExactly(Caveat.WAIVED);
  }

  @Test
  void tableThatNeverHadHerHoldsNothingUp() {
    assertThat(after(HOUR, appliedThenNarrowed("2")).status()).isEqualTo(Status.COMPLETE);
  }
}
