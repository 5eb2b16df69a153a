package dev.lethe.settings;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Location;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder of the lake: on a local disk or, with a bucket, in S3.
 *
 * @param path absolute, and not encoded
 * @param s3 the options with which any bucket is reached. They hold secrets
 */
public record Place(@Nullable String bucket, Path path, Map<String, String> s3) {
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):/");
  private static final Pattern IN_BUCKET =
      Pattern.compile("(?is)s3a?://([a-z0-9][a-z0-9._-]{1,254})(/.*)?");

  public static Place of(Path path) {
    return new Place(null, path.toAbsolutePath().normalize(), Map.of());
  }

  /** A folder or a URI that a user wrote. A relative one starts here. */
  public Place parse(String text, Location at) {
    Matcher scheme = SCHEME.matcher(text);
    Matcher inBucket = IN_BUCKET.matcher(text);
    try {
      if (!scheme.lookingAt()) {
        return text.startsWith("/") ? local(Path.of(text)) : resolve(text);
      }
      if (scheme.group(1).equalsIgnoreCase("file")) {
        return local(Path.of(URI.create(text.replace(" ", "%20"))));
      }
      if (inBucket.matches()) {
        return new Place(
            inBucket.group(1),
            Path.of("/", requireNonNullElse(inBucket.group(2), "")).normalize(),
            s3);
      }
    } catch (IllegalArgumentException malformed) {
      throw at.mistake("this is not a valid path. Write a folder, or file:///a/folder.");
    }
    String problem =
        "Lethe can commit safely only to a folder or to s3a://BUCKET/FOLDER. Use one of those.";
    if (scheme.group(1).matches("(?i)abfss?|wasbs?")) {
      problem +=
          " Its commits and its purge cannot be shown to be safe on Azure: see 'Azure' in"
              + " docs/deployment.md.";
    }
    throw at.mistake(problem);
  }

  /** The place that a URI in a Delta log names. A relative one starts here. */
  public Place resolve(URI uri) {
    if (uri.getScheme() == null) {
      return resolve(uri.getPath());
    }
    Path absolute = Path.of("/", uri.getPath()).normalize();
    return uri.getScheme().startsWith("s3")
        ? new Place(uri.getAuthority(), absolute, s3)
        : local(absolute);
  }

  public Place resolve(String child) {
    return new Place(bucket, path.resolve(child).normalize(), s3);
  }

  public Place parent() {
    return resolve("..");
  }

  public Place sibling(String name) {
    return parent().resolve(name);
  }

  public String name() {
    return String.valueOf(path.getFileName());
  }

  public boolean isLocal() {
    return bucket == null;
  }

  public boolean startsWith(Place folder) {
    return Objects.equals(bucket, folder.bucket) && path.startsWith(folder.path);
  }

  /** The way from this folder to a place inside it. */
  public String wayTo(Place inside) {
    return path.relativize(inside.path).toString();
  }

  /** As the user would type it from where they stand. */
  public String shown() {
    return isLocal() ? new Location(path, 1).shownFile().toString() : toString();
  }

  private Place local(Path absolute) {
    return new Place(null, absolute.normalize(), s3);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Place place
        && Objects.equals(bucket, place.bucket)
        && path.equals(place.path);
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }

  /** As Hadoop, Kernel and Spark take it. */
  @Override
  public String toString() {
    return isLocal() ? path.toString() : "s3a://" + bucket + path;
  }
}
