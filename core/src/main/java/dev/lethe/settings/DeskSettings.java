package dev.lethe.settings;

import dev.lethe.fault.Mistake;
import dev.lethe.yaml.Yaml;
import java.net.URI;
import java.net.URISyntaxException;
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
  static final DeskSettings DEFAULT =
      new DeskSettings(
          "127.0.0.1",
          Optional.empty(),
          Optional.empty(),
          Duration.ofDays(7),
          Optional.empty(),
          List.of());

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
    return url.orElseGet(
        () ->
            URI.create(
                "http://"
                    + (name.contains(":") ? "[" + name + "]" : name)
                    + ":"
                    + portOrDefault()));
  }

  public int portOrDefault() {
    return port.orElse(8480);
  }

  /** For a review, an entry whose secret is not set is left out. */
  static DeskSettings read(Yaml desk, boolean forReview) {
    Yaml oidc = SettingsReader.known(desk.get("oidc"), "desk.oidc");
    return new DeskSettings(
        desk.get("host").textOr(DEFAULT.host),
        SettingsReader.port(desk.get("port")),
        Optional.of(desk.get("url")).filter(Yaml::isPresent).map(DeskSettings::site),
        SettingsReader.someTime(desk.get("keep_exports"), "P7D"),
        Optional.of(oidc)
            .filter(given -> given.isPresent() && !forReview)
            .map(
                given ->
                    new Oidc(
                        secure(given.get("issuer")),
                        given.get("client_id").text(),
                        given.get("client_secret").text(),
                        given.get("roles_claim").textOr("groups"))),
        desk.get("webhooks").items().stream()
            .map(hook -> SettingsReader.known(hook, "desk.webhooks[]"))
            .filter(hook -> !forReview)
            .map(hook -> new Webhook(address(hook.get("url")), hook.get("secret").text()))
            .toList());
  }

  private static URI site(Yaml value) {
    URI url = address(value);
    if (url.getPath().length() > 1) {
      throw value.mistake("the desk needs a host of its own. Leave out the path.");
    }
    return URI.create(url.getScheme() + "://" + url.getRawAuthority());
  }

  // Without TLS, anyone on the way could hand out keys of their own.
  private static URI secure(Yaml value) {
    URI url = address(value);
    if (!url.getScheme().equals("https") && !isLoopback(url.getHost())) {
      throw value.mistake("the issuer must use https, unless it is on this machine.");
    }
    return url;
  }

  static boolean isLoopback(String host) {
    return host.matches("localhost|127(\\.\\d+){3}|\\[::1]");
  }

  static URI address(Yaml value) {
    Mistake notUrl =
        value.mistake(
            "this must be an http or https URL with no login in it, such as https://example.com.");
    try {
      URI url = new URI(value.text().strip());
      if (url.getHost() == null
          || url.getUserInfo() != null
          || !String.valueOf(url.getScheme()).matches("https?")) {
        throw notUrl;
      }
      return url;
    } catch (URISyntaxException malformed) {
      throw notUrl;
    }
  }
}
