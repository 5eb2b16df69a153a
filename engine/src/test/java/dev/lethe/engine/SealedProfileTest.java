package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.keys.Keys;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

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
}
