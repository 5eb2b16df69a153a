package dev.lethe.storage;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.settings.Place;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;

/** How Hadoop, and Kernel and Spark through it, reach a place. */
public final class HadoopSettings {
  private static final String S3A = "fs.s3a.";
  private static final Map<String, Configuration> BY_BUCKET = new ConcurrentHashMap<>();

  private HadoopSettings() {}

  public static Map<String, String> of(Place place) {
    Map<String, String> settings = new HashMap<>();
    settings.put("fs.file.impl", PlainLocalFileSystem.class.getName());
    settings.put(S3A + "input.stream.type", "classic");
    settings.put(S3A + "downgrade.syncable.exceptions", "true");
    // On disk, a buffered file would be a copy of rows that no purge reaches.
    settings.put(S3A + "fast.upload.buffer", "array");
    // Each open file allocates a whole part.
    settings.put(S3A + "multipart.size", "16M");
    if (place.s3().containsKey("access.key")) {
      // With keys given, a wrong one must fail, and not fall back to the machine's role.
      settings.put(
          S3A + "aws.credentials.provider",
          "org.apache.hadoop.fs.s3a."
              + (place.s3().containsKey("session.token") ? "Temporary" : "Simple")
              + "AWSCredentialsProvider");
    }
    if (place.s3().containsKey("http.signer.class")) {
      settings.putIfAbsent(
          S3A + "aws.credentials.provider",
          "software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider,org.apache.hadoop.fs.s3a.auth.IAMInstanceCredentialsProvider,"
              + NoCredentials.class.getName());
    }
    place.s3().forEach((key, value) -> settings.put(S3A + key, value));
    return settings;
  }

  public static Configuration configuration(Place place) {
    Configuration configuration = new Configuration();
    of(place).forEach(configuration::set);
    return configuration;
  }

  /** One for each bucket, since a new one parses Hadoop's defaults. Do not change it. */
  public static Configuration shared(Place place) {
    return BY_BUCKET.computeIfAbsent(
        requireNonNullElse(place.bucket(), ""), bucket -> configuration(place));
  }

  /** The other way, for a log store that Delta has created. */
  public static Place place(org.apache.hadoop.fs.Path path, Configuration configuration) {
    URI uri = path.toUri();
    boolean inBucket = String.valueOf(uri.getScheme()).startsWith("s3");
    return new Place(
        inBucket ? uri.getAuthority() : null,
        Path.of(uri.getPath()),
        inBucket ? configuration.getPropsWithPrefix(S3A) : Map.of());
  }
}
