package dev.lethe.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.record.AvroLayout.Kind;
import dev.lethe.settings.Place;
import dev.lethe.store.Bucket;
import dev.lethe.store.Store;
import dev.lethe.store.UnsafeStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.core.sync.ResponseTransformer;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A bucket, in which a conditional put publishes a new file. It shares S3A's client. */
final class S3Store implements Store, Bucket {
  private static final String LABEL = "lethe-rewrite";
  private static final String FIRST_WRITTEN = "lethe-written";
  private static final Map<String, S3Store> BUCKETS = new ConcurrentHashMap<>();
  private static final int ATTEMPTS = 5;

  private final String bucket;
  private final S3Requests requests;
  private final S3Client client;
  private volatile boolean proven;
  private volatile boolean provenIfMatch;

  private S3Store(Place place) {
    this.bucket = requireNonNull(place.bucket());
    this.requests = S3Requests.open(place);
    this.client = requests.client();
  }

  static S3Store of(Place place) {
    return BUCKETS.computeIfAbsent(requireNonNull(place.bucket()), name -> new S3Store(place));
  }

  @Override
  public Optional<Item> file(Place file) {
    return head(file)
        .map(head -> new Item(file, Kind.FILE, head.contentLength(), head.lastModified()));
  }

  @Override
  public List<Item> listFrom(Place first) {
    String justBefore = key(first).substring(0, key(first).length() - 1);
    return list(first.parent(), justBefore).stream()
        .filter(item -> item.place().name().compareTo(first.name()) >= 0)
        .sorted(Comparator.comparing(item -> item.place().name()))
        .toList();
  }

  @Override
  public List<Item> list(Place folder) {
    return list(folder, null);
  }

  private List<Item> list(Place folder, @Nullable String after) {
    ListObjectsV2Request request =
        ListObjectsV2Request.builder()
            .bucket(bucket)
            .prefix(prefix(folder))
            .startAfter(after)
            .delimiter("/")
            .encodingType(EncodingType.URL)
            .build();
    List<Item> items = new ArrayList<>();
    for (ListObjectsV2Response page :
        call(() -> client.listObjectsV2Paginator(request).stream().toList())) {
      for (CommonPrefix child : page.commonPrefixes()) {
        items.add(new Item(at(folder, child.prefix()), Kind.FOLDER, 0, Instant.EPOCH));
      }
      for (S3Object child : page.contents()) {
        if (!child.key().endsWith("/")) {
          items.add(
              new Item(at(folder, child.key()), Kind.FILE, child.size(), child.lastModified()));
        }
      }
    }
    items.removeIf(item -> item.place().equals(folder));
    return items;
  }

  @Override
  public Optional<InputStream> open(Place file) {
    return unlessAbsent(() -> requests.get(key(file), client::getObject));
  }

  @Override
  public boolean create(Place file, String text) {
    if (!proven) {
      requireExclusiveCreate(file.parent());
    }
    return putIfAbsent(file, text);
  }

  @Override
  public void requireExclusiveCreate(Place folder) {
    UnsafeStore.probe(this, folder, this::putIfAbsent);
    proven = true;
  }

  private boolean putIfAbsent(Place file, String text) {
    for (int attempt = 1; ; attempt++) {
      try {
        client.putObject(put(file).ifNoneMatch("*").build(), RequestBody.fromString(text, UTF_8));
        return true;
      } catch (S3Exception refused) {
        if (refused.statusCode() == 412) {
          // The SDK repeats a put whose answer was lost, and then meets our own object.
          return read(file).orElseThrow(() -> failure(refused)).equals(text);
        }
        // 409 is a rival's put that was still under way.
        if (refused.statusCode() != 409 || attempt == ATTEMPTS) {
          throw failure(refused);
        }
      } catch (SdkException unanswered) {
        throw failure(unanswered);
      }
    }
  }

  @Override
  public void replace(Place file, String text) {
    call(() -> client.putObject(put(file).build(), RequestBody.fromString(text, UTF_8)));
  }

  @Override
  public Optional<String> download(Place object, Path to) {
    try (OutputStream out = Files.newOutputStream(to)) {
      Function<GetObjectRequest, GetObjectResponse> save =
          get -> client.getObject(get, ResponseTransformer.toOutputStream(out));
      return unlessAbsent(() -> requests.get(key(object), save).eTag());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public boolean replaceIfUnchanged(Place object, String tag, Path content, String label) {
    requireIfMatch(object.sibling(".lethe-probe"));
    Optional<HeadObjectResponse> old = head(object);
    Optional<PutObjectRequest.Builder> request =
        old.flatMap(
            head -> unlessAbsent(new ReplacingPut(requests, bucket, key(object), head)::request));
    if (request.isEmpty()) {
      return false;
    }
    Map<String, String> metadata = new HashMap<>(old.orElseThrow().metadata());
    metadata.put(LABEL, label);
    metadata.put(FIRST_WRITTEN, firstWritten(old.orElseThrow()).toString());
    // The SDK repeats a put whose answer was lost, and then meets our own object.
    return putIf(request.get().metadata(metadata).ifMatch(tag), RequestBody.fromFile(content))
        || label(object).filter(label::equals).isPresent();
  }

  @Override
  public Optional<Instant> firstWritten(Place object) {
    return head(object).map(S3Store::firstWritten);
  }

  private static Instant firstWritten(HeadObjectResponse head) {
    try {
      return Instant.parse(head.metadata().getOrDefault(FIRST_WRITTEN, ""));
    } catch (DateTimeParseException neverRewritten) {
      return head.lastModified();
    }
  }

  private Optional<HeadObjectResponse> head(Place object) {
    return unlessAbsent(() -> requests.head(key(object)));
  }

  private void requireIfMatch(Place probe) {
    if (!provenIfMatch) {
      replace(probe, "");
      boolean ignored =
          putIf(put(probe).ifMatch("\"" + "0".repeat(32) + "\""), RequestBody.empty());
      destroy(probe);
      if (ignored) {
        throw new Refusal(
            "The bucket "
                + bucket
                + " ignores If-Match, so a rewrite could replace another program's write. Use a"
                + " store that has conditional puts.");
      }
      provenIfMatch = true;
    }
  }

  private boolean putIf(PutObjectRequest.Builder request, RequestBody body) {
    try {
      client.putObject(request.build(), body);
      return true;
    } catch (SdkException failure) {
      if (failure instanceof S3Exception refused
          && Set.of(404, 409, 412).contains(refused.statusCode())) {
        return false;
      }
      throw failure(failure);
    }
  }

  @Override
  public Optional<String> label(Place object) {
    return head(object).map(head -> head.metadata().get(LABEL));
  }

  private PutObjectRequest.Builder put(Place file) {
    return requests.put(key(file));
  }

  @Override
  public void sync(Place file) {
    // A put that has been answered is durable.
  }

  @Override
  public void delete(Place place) {
    // A folder's marker is a key too, and can be named after a partition's value.
    for (String key :
        has(place)
            ? List.of(key(place))
            : list(place).isEmpty() ? List.of(prefix(place)) : List.<String>of()) {
      call(() -> client.deleteObject(request -> request.bucket(bucket).key(key)));
    }
  }

  @Override
  public void destroy(Place place) {
    for (ListObjectVersionsResponse page : versions(key(place))) {
      page.versions().forEach(one -> destroyIfWithin(place, one.key(), one.versionId()));
      page.deleteMarkers().forEach(one -> destroyIfWithin(place, one.key(), one.versionId()));
    }
  }

  private void destroyIfWithin(Place place, String key, String version) {
    if (at(place, key).startsWith(place)) {
      call(
          () -> client.deleteObject(request -> request.bucket(bucket).key(key).versionId(version)));
    }
  }

  @Override
  public List<Item> oldVersions(Place folder) {
    return versions(prefix(folder)).stream()
        .flatMap(page -> page.versions().stream())
        .filter(one -> !one.isLatest())
        .map(one -> new Item(at(folder, one.key()), Kind.FILE, one.size(), one.lastModified()))
        .toList();
  }

  @Override
  public List<Place> deleteMarkers(Place folder) {
    return versions(prefix(folder)).stream()
        .flatMap(page -> page.deleteMarkers().stream())
        .map(marker -> at(folder, marker.key()))
        .toList();
  }

  private List<ListObjectVersionsResponse> versions(String prefix) {
    return call(
        () ->
            client
                .listObjectVersionsPaginator(request -> request.bucket(bucket).prefix(prefix))
                .stream()
                .toList());
  }

  @Override
  public Place real(Place place) {
    return place;
  }

  private static String key(Place place) {
    return place.path().toString().substring(1);
  }

  private static String prefix(Place folder) {
    return key(folder).isEmpty() ? "" : key(folder) + "/";
  }

  private static Place at(Place inBucket, String key) {
    return inBucket.resolve("/" + key);
  }

  private <T> Optional<T> unlessAbsent(Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (NoSuchKeyException absent) {
      return Optional.empty();
    } catch (SdkException failure) {
      throw failure(failure);
    }
  }

  private <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (SdkException failure) {
      throw failure(failure);
    }
  }

  // The SDK's own text can quote a key, and with it a partition's value.
  private UncheckedIOException failure(SdkException cause) {
    String what =
        cause instanceof S3Exception refused
            ? " refused a request (HTTP "
                + refused.statusCode()
                + "). Check that it exists, and the credentials' permissions."
            : " cannot be reached. Check the 's3' settings, the credentials and the network.";
    return new UncheckedIOException(new IOException(new Refusal("The bucket " + bucket + what)));
  }
}
