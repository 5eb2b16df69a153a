package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** SeaweedFS on loopback, from the program that LETHE_WEED names, with dummy credentials. */
final class Seaweed implements AutoCloseable {
  static final String SECRET = "dummy-s3-secret";
  static final String USER = "dummy";

  final S3Client client;
  private final URI endpoint = URI.create("http://127.0.0.1:" + Ports.next());
  private final Process process;

  Seaweed(Path folder) throws IOException {
    assertThat(System.getenv("LETHE_WEED")).as("LETHE_WEED, see docs/testing.md").isNotNull();
    Path users =
        Setups.write(
            folder.resolve("users.json"),
            Json.write(
                Setups.json(
                    "{'identities':[{'name':'test','credentials':[{'accessKey':'%s','secretKey':'%s'}],'actions':['Admin','Read','Write','List']}]}"
                        .formatted(USER, SECRET))));
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getenv("LETHE_WEED"),
                "server",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=16",
                "-volume.max=200",
                "-s3",
                "-s3.ip.bind=127.0.0.1",
                "-s3.config=" + users,
                "-s3.port=" + endpoint.getPort(),
                "-s3.port.iceberg=0"));
    Stream.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc")
        .forEach(port -> command.add("-" + port + "=" + Ports.next()));
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    client =
        S3Client.builder()
            .endpointOverride(endpoint)
            .region(Region.US_EAST_1)
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(USER, SECRET)))
            .build();
    try {
      TestDeployment.eventually(this::serves, () -> "SeaweedFS does not serve");
    } catch (AssertionError failure) {
      close();
      throw failure;
    }
  }

  private boolean serves() {
    try {
      client.listBuckets();
      return true;
    } catch (SdkException starting) {
      return false;
    }
  }

  /** Makes a bucket, and answers the settings of a lake in it. */
  String lake(String bucket) {
    client.createBucket(request -> request.bucket(bucket));
    return settings(bucket, endpoint);
  }

  static String settings(String bucket, URI endpoint) {
    return "lake: 's3a://%s/my lake'\ns3: {endpoint: '%s', endpoint.region: us-east-1, path.style.access: true, access.key: %s, secret.key: %s}\n"
        .formatted(bucket, endpoint, USER, SECRET);
  }

  /** Copies every object of a bucket to a folder, past Lethe's code. */
  Path download(String bucket, Path parent) throws IOException {
    Path folder = Files.createTempDirectory(parent, "bucket");
    for (var object : client.listObjectsV2Paginator(request -> request.bucket(bucket)).contents()) {
      if (!object.key().endsWith("/")) {
        FileUtils.writeByteArrayToFile(
            folder.resolve(object.key()).toFile(),
            client
                .getObjectAsBytes(request -> request.bucket(bucket).key(object.key()))
                .asByteArray());
      }
    }
    return folder;
  }

  @Override
  public void close() {
    client.close();
    process.destroyForcibly().onExit().join();
  }
}
