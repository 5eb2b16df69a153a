package dev.lethe.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.text.Certificates;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * Where a schema registry is, and how to be let in.
 *
 * @param login user and password for basic authentication, joined by a colon
 * @param authorities a PEM file of the certificates to trust in place of Java's own
 */
public record RegistryAccess(URI url, Optional<String> login, Optional<Path> authorities) {
  public static RegistryAccess open(URI url) {
    return new RegistryAccess(url, Optional.empty(), Optional.empty());
  }

  Optional<String> authorization() {
    return login.map(text -> "Basic " + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
  }

  Optional<SSLContext> tls() {
    return authorities.map(file -> Certificates.trusting(file, "schema_registry.ca"));
  }

  @Override
  public String toString() {
    return "RegistryAccess[" + url + "]";
  }
}
