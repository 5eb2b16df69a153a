package dev.lethe.doctor;

import dev.lethe.catalog.UnityCatalog;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Envelope;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.settings.KeySettings;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.text.JsonService;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The outside services that a deployment uses, and a check of each that changes nothing. */
public final class OutsideServices {
  /** {@code check} throws if it cannot be used. */
  public record Service(String kind, String subject, Runnable check) {}

  private OutsideServices() {}

  public static List<Service> of(Deployment deployment) {
    Settings settings = deployment.settings();
    KeySettings.Kms kms = settings.custody().kms();
    List<Service> services = new ArrayList<>();
    Optional<UnityCatalog> catalog = deployment.locator().catalog();
    catalog.ifPresent(
        found -> services.add(new Service("catalog", "catalog.url", found::requireUp)));
    if (!kms.uris().isEmpty()) {
      Envelope envelope = new Envelope(kms.uris(), kms);
      services.add(
          new Service("kms", kms.uris().get(0), () -> envelope.wrap(Hmac.randomSecret(), "token")));
    }
    if (settings.usesPersonKeys()) {
      services.add(new Service("key_store", "person_keys.store", () -> checkKeyStore(settings)));
    }
    if (settings.desk().port().isPresent() || settings.desk().url().isPresent()) {
      services.add(desk(settings.desk().address().toString()));
    }
    return services;
  }

  private static void checkKeyStore(Settings settings) {
    try (PersonKeyStore store = new PersonKeyStore(settings.custody())) {
      KeyStoreCheck.head(store);
    }
  }

  private static Service desk(String url) {
    String down = "The desk does not answer at " + url + ". Start 'lethe desk', or check desk.url";
    JsonService desk = new JsonService(Optional.empty(), Map.of(), down);
    Runnable check =
        () -> {
          if (!desk.get(url + "/v1/openapi.json").body().has("openapi")) {
            throw new Refusal(
                "What answers at "
                    + url
                    + " is not the desk. Check desk.url, and the proxy before it.");
          }
        };
    return new Service("desk", url, check);
  }
}
