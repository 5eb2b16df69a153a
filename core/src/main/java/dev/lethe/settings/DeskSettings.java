package dev.lethe.settings;

import dev.lethe.yaml.Yaml;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The section {@code desk}. It holds secrets, so it never prints.
 *
 * @param url the address at which browsers reach the desk, where a proxy stands before it
 */
public record DeskSettings(
    String host,
    Optional<Integer> port,
    Optional<URI> url,
    Duration keepExports,
    Optional<Oidc> oidc,
    List<Webhook> webhooks) {

  /** The provider that signs staff in. {@code rolesClaim} may be a path with dots. */
  public record Oidc(URI issuer, String clientId, String clientSecret, String rolesClaim) {
    @Override
    public String toString() {
      return "Oidc[" + issuer + "]";
    }
  }

  /** Its URL can hold a secret too. */
  public record Webhook(URI url, String secret) {
    @Override
    public String toString() {
      return "Webhook[" + url.getHost() + "]";
    }
  }

  /** Where browsers reach the desk. It is never taken from a call's headers. */
  public URI address() {
    String name = host.matches("0\\.0\\.0\\.0|::") ? "127.0.0.1" : host;
    String inUrl = name.contains(":") ? "[" + name + "]" : name;
    return url.orElseGet(() -> URI.create("http://" + inUrl + ":" + portOrDefault()));
  }

  public int portOrDefault() {
    return port.orElse(8480);
  }

  /** For a review, an entry whose secret is not set is left out. */
  static DeskSettings read(Yaml desk, boolean forReview) {
    Yaml oidc = SettingsReader.known(desk.get("oidc"), "desk.oidc");
    return new DeskSettings(
        desk.get("host").textOr("127.0.0.1"),
        SettingsReader.port(desk.get("port")),
        desk.get("url").optional(DeskSettings::site),
        SettingsReader.someTime(desk.get("keep_exports"), "P7D"),
        forReview ? Optional.empty() : oidc.optional(DeskSettings::provider),
        desk.get("webhooks").items().stream()
            .map(hook -> SettingsReader.known(hook, "desk.webhooks[]"))
            .filter(hook -> !forReview)
            .map(hook -> new Webhook(Urls.address(hook.get("url")), hook.get("secret").text()))
            .toList());
  }

  private static Oidc provider(Yaml oidc) {
    return new Oidc(
        secure(oidc.get("issuer")),
        oidc.get("client_id").text(),
        oidc.get("client_secret").text(),
        oidc.get("roles_claim").textOr("groups"));
  }

  private static URI site(Yaml value) {
    URI url = Urls.address(value);
    if (url.getPath().length() > 1) {
      throw value.mistake("the desk needs a host of its own. Leave out the path.");
    }
    return URI.create(url.getScheme() + "://" + url.getRawAuthority());
  }

  // Without TLS, anyone on the way could hand out keys of their own.
  private static URI secure(Yaml value) {
    URI url = Urls.address(value);
    if (Urls.crossesNetworkInClear(url)) {
      throw value.mistake("the issuer must use https, unless it is on this machine.");
    }
    return url;
  }
}
