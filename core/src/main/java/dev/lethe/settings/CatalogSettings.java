package dev.lethe.settings;

import dev.lethe.text.CatalogName;
import dev.lethe.yaml.Yaml;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The section {@code catalog}. It holds a secret, so it never prints.
 *
 * @param api the root of Unity Catalog's REST API
 * @param search the catalogs, or {@code catalog.schema}, whose tables are listed; all if none
 * @param defaultSchema where tables that Lethe creates are registered, if their contracts give no
 *     name
 */
public record CatalogSettings(
    URI api,
    Optional<String> token,
    Optional<Path> authorities,
    List<String> search,
    Optional<String> defaultSchema) {
  private static final String API = "/api/2.1/unity-catalog";

  /**
   * Lets each request to a bucket be signed with the credentials that the catalog gave for its
   * table.
   */
  static final Map<String, String> S3_OPTIONS =
      Map.of(
          "http.signer.enabled", "true",
          "http.signer.class", "dev.lethe.storage.VendedSigner",
          "multiobjectdelete.enable", "false");

  static CatalogSettings read(Yaml catalog, Path file) {
    Yaml given = catalog.get("url");
    URI url = Urls.address(given);
    Optional<String> token = catalog.get("token").optionalText().map(String::strip);
    if (token.isPresent() && Urls.crossesNetworkInClear(url)) {
      throw given.mistake(
          "a token must not cross a network in clear. Use https, unless the catalog is on this"
              + " machine.");
    }
    Yaml schema = catalog.get("default_schema");
    if (schema.isPresent() && CatalogName.parts(schema.text(), schema.location()).size() != 2) {
      throw schema.mistake("this must look like CATALOG.SCHEMA.");
    }
    List<String> search = new ArrayList<>();
    for (Yaml place : catalog.get("search").oneOrMore()) {
      List<String> parts = CatalogName.parts(place.text(), place.location());
      if (parts.size() > 2) {
        throw place.mistake("this must look like CATALOG or CATALOG.SCHEMA.");
      }
      search.add(String.join(".", parts));
    }
    String root =
        url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath().replaceFirst("/+$", "");
    return new CatalogSettings(
        URI.create(root.endsWith(API) ? root : root + API),
        token,
        catalog.get("ca").optionalText().map(file::resolveSibling),
        List.copyOf(search),
        schema.optionalText());
  }

  @Override
  public String toString() {
    return "CatalogSettings[" + api + "]";
  }
}
