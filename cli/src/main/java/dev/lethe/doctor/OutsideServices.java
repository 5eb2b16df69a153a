package dev.lethe.doctor;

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
    deployment
        .locator()
        .catalog()
        .ifPresent(
            catalog -> services.add(new Service("catalog", "catalog.url", catalog::requireUp)));
    Envelope envelope = new Envelope(kms.uris(), kms);
    kms.uris().stream()
        .findFirst()
        .ifPresent(
            uri ->
                services.add(
                    new Service("kms", uri, () -> envelope.wrap(Hmac.randomSecret(), "token"))));
    if (settings.usesPersonKeys()) {
      services.add(
          new Service(
              "key_store",
              "person_keys.store",
              () -> {
                try (PersonKeyStore store = new PersonKeyStore(settings.custody())) {
                  KeyStoreCheck.head(store);
                }
              }));
    }
    if (settings.desk().port().isPresent() || settings.desk().url().isPresent()) {
      String url = settings.desk().address().toString();
      JsonService desk =
          new JsonService(
              Optional.empty(),
              Map.of(),
              "The desk does not answer at " + url + ". Start 'lethe desk', or check desk.url");
      services.add(
          new Service(
              "desk",
              url,
              () -> {
                if (!desk.get(url + "/v1/openapi.json").body().has("openapi")) {
                  throw new Refusal(
                      "What answers at "
                          + url
                          + " is not the desk. Check desk.url, and the proxy before it.");
                }
              }));
    }
    return services;
  }
}
