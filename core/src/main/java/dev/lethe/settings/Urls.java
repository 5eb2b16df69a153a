package dev.lethe.settings;

import dev.lethe.yaml.Yaml;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;

/** The addresses of servers, as the settings give them. */
final class Urls {
  private Urls() {}

  static URI address(Yaml value) {
    String problem =
        "this must be an http or https URL with no login in it, such as https://example.com.";
    return httpUrl(value.text().strip())
        .filter(url -> url.getUserInfo() == null)
        .orElseThrow(() -> value.mistake(problem));
  }

  static Optional<URI> httpUrl(String text) {
    try {
      return Optional.of(new URI(text))
          .filter(
              url -> url.getHost() != null && String.valueOf(url.getScheme()).matches("https?"));
    } catch (URISyntaxException malformed) {
      return Optional.empty();
    }
  }

  static boolean crossesNetworkInClear(URI url) {
    return !url.getScheme().equals("https") && !isLoopback(url.getHost());
  }

  static boolean isLoopback(String host) {
    return host.matches("localhost|127(\\.\\d+){3}|\\[::1]");
  }
}
