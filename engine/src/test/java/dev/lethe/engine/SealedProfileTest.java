package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.Lifecycle;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How long a profile lasts, and what becomes of a request that has lost its own. */
class SealedProfileTest extends MariasLake {
  private Optional<SealedProfiles.Contents> profile(String id) {
    return new SealedProfiles(deployment).open(request(id).request());
  }

  private List<Place> files(String id) {
    Place sealed =
        Ledger.home(deployment.settings())
            .resolve("profiles")
            .resolve(request(id).request().fingerprint());
    return Store.of(sealed).list(sealed).stream().map(Store.Item::place).toList();
  }

  @Test
  void rotationOfTheSealingKeyLosesNoProfile() {
    openShop("");
    String before = reach(eraseMaria(), Status.APPLIED).id();
    Deployment runningSinceBefore = deployment;
    Keys.of(deployment.settings()).rotate(Keys.Purpose.SEALING);
    configure(customer(""), CUSTOMERS);
    String since = reach(send("'subject_type':'customer'", "2"), Status.APPLIED).id();

    assertThat(profile(before)).isPresent();
    assertThat(new SealedProfiles(runningSinceBefore).open(request(since).request())).isPresent();
  }

  @Test
  void damagedProfileIsLearntAgainFromTheOldFiles() {
    openShop("");
    texts("scratch", "Maria Lindqvist, 14 Alder Road");
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    files(id).forEach(file -> Store.of(file).replace(file, "enc:1:torn"));
    assertThat(profile(id)).isEmpty();

    assertThat(findings(id)).containsExactly("scratch.body");
    assertThat(profile(id).orElseThrow().facts()).extracting(Fact::value).contains("14 Alder Road");
  }

  @Test
  void appliedRequestIsPurgedWithoutItsProfile() {
    openShop("");
    String damaged = reach(eraseMaria(), Status.APPLIED).id();
    String restored = reach(send("'subject_type':'customer'", "2"), Status.APPLIED).id();
    files(damaged).forEach(file -> Store.of(file).replace(file, ""));
    files(restored).forEach(file -> Store.of(file).destroy(file));
    purge();

    reach(damaged, Status.COMPLETE);
    reach(restored, Status.COMPLETE);
    assertThat(files(damaged)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, true", "true, true", "false, false", "true, false"})
  void oldFileGoesThoughOnlyTheProfileLedToItsMention(boolean deepSearch, boolean keepsProfile) {
    configure(
        customer(", mentions: [tickets.body]") + "erasure: {deep_search: " + deepSearch + "}\n",
        CUSTOMERS,
        contract("tickets", "name: customer_id, type: long", "name: body, type: string"));
    write(
        "customers",
        "{'customer_id':1,'first_name':'Maria','last_name':'Lindqvist','street':'14 Alder Road'}");
    write("tickets", "{'customer_id':3,'body':'Maria Lindqvist of 9 Birch Lane rang'}");
    table("tickets")
        .overwrite(
            List.of(Setups.json("{'customer_id':5,'body':'Maria Lindqvist, 14 Alder Road'}")));
    String id = reach(eraseMaria(), Status.APPLIED).id();
    assertThat(rows("tickets", "body")).containsExactly("[erased], [erased]");
    if (!keepsProfile) {
      new SealedProfiles(deployment).destroy(request(id).request());
    }

    purge();

    reach(id, Status.COMPLETE);
    assertThat(table("tickets").stored()).doesNotContain("Alder");
    assertThat(table("tickets").stored().contains("Birch")).isEqualTo(keepsProfile);
  }

  @Test
  void cancelledRequestLosesItsProfile() {
    openShop("");
    configure(customer("") + "erasure: {grace: PT1H}\n", CUSTOMERS);
    String id = reach(eraseMaria(), Status.SCHEDULED).id();
    assertThat(profile(id)).isPresent();

    append(new Decision.Cancelled(id, "officer", "Mistyped"));
    Lifecycle.of(request(id)).cancel().forEach(this::append);

    assertThat(after(Duration.ofMinutes(1), id).status()).isEqualTo(Status.CANCELLED);
    assertThat(files(id)).isEmpty();
  }

  @Test
  void rejectedRequestLosesItsProfile() {
    openShop("");
    configure(customer("") + "erasure: {grace: PT10S}\n", CUSTOMERS);
    String id = reach(eraseMaria(), Status.SCHEDULED).id();
    assertThat(profile(id)).isPresent();

    table("customers")
        .append(Collections.nCopies(100_001, Map.of("customer_id", 1L, "first_name", "Maria")));

    assertThat(after(Duration.ofSeconds(10), id).status()).isEqualTo(Status.REJECTED);
    assertThat(files(id)).isEmpty();
  }
}
