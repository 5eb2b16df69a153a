package dev.lethe.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.settings.Place;
import dev.lethe.store.Bucket;
import dev.lethe.store.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a stand-in for S3, which keeps each object's headers and enforces a customer's key. */
class S3OptionsTest {
  private static final String SSE = "x-amz-server-side-encryption";
  private static final String CUSTOMER_KEY = SSE + "-customer-key";
  private static final String DUMMY_KEY = "A".repeat(43) + "=";
  private static final String OWNER = grant("CanonicalUser", "<ID>owner</ID>", "FULL_CONTROL");

  @TempDir Path home;
  private final String bucket = "b" + UUID.randomUUID();
  private final Map<String, Map<String, String>> objects = new ConcurrentHashMap<>();
  private final List<Map<String, String>> puts = new CopyOnWriteArrayList<>();
  private HttpServer s3;
  private volatile String grants = OWNER;
  private volatile String tags = "";
  private volatile int aclStatus = 200;

  @BeforeEach
  void start() throws IOException {
    s3 = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    s3.createContext("/", this::answer);
    s3.start();
  }

  @AfterEach
  void stop() {
    s3.stop(0);
  }

  private static String grant(String type, String grantee, String permission) {
    return "<Grant><Grantee xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance' xsi:type='%s'>%s</Grantee><Permission>%s</Permission></Grant>"
        .formatted(type, grantee, permission);
  }

  private void answer(HttpExchange call) throws IOException {
    call.getRequestBody().readAllBytes();
    Map<String, String> headers = new HashMap<>();
    call.getRequestHeaders()
        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.get(0)));
    String key = call.getRequestURI().getPath().replaceFirst(".*/", "");
    String query = requireNonNullElse(call.getRequestURI().getQuery(), "");
    Map<String, String> object = objects.get(key);
    if (query.startsWith("versions")) {
      send(call, 200, "<ListVersionsResult/>");
    } else if (query.startsWith("tagging")) {
      send(call, 200, "<Tagging><TagSet>" + tags + "</TagSet></Tagging>");
    } else if (query.startsWith("acl")) {
      send(
          call,
          aclStatus,
          "<AccessControlPolicy><Owner><ID>owner</ID></Owner><AccessControlList>%s</AccessControlList></AccessControlPolicy>"
              .formatted(grants));
    } else if (call.getRequestMethod().equals("PUT")) {
      puts.add(headers);
      boolean refused =
          (object != null && headers.containsKey("if-none-match"))
              || !headers.getOrDefault("if-match", "\"tag\"").equals("\"tag\"");
      if (!refused) {
        objects.put(key, headers);
      }
      send(call, refused ? 412 : 200, "");
    } else if (object == null) {
      send(call, 404, "<Error><Code>NoSuchKey</Code></Error>");
    } else if (!Objects.equals(object.get(CUSTOMER_KEY), headers.get(CUSTOMER_KEY))) {
      send(call, 400, "<Error><Code>InvalidRequest</Code></Error>");
    } else {
      object.forEach(
          (name, value) -> {
            if (name.matches("x-amz-(meta|server|storage).*|cache-control")) {
              call.getResponseHeaders().add(name, value);
            }
          });
      int day = object.containsKey("if-match") ? 9 : 2;
      call.getResponseHeaders().add("Last-Modified", "Mon, 0" + day + " Jan 2023 00:00:00 GMT");
      call.getResponseHeaders().add("Content-Length", "4");
      call.getResponseHeaders().add("ETag", "\"tag\"");
      send(call, 200, "body");
    }
  }

  private static void send(HttpExchange call, int status, String body) throws IOException {
    try (call) {
      boolean none = body.isEmpty() || call.getRequestMethod().equals("HEAD");
      call.sendResponseHeaders(status, none ? -1 : body.length());
      if (!none) {
        call.getResponseBody().write(body.getBytes(UTF_8));
      }
    }
  }

  /** The options are {@code name=value}, with spaces between them. */
  private Place object(String options) {
    Map<String, String> settings = new HashMap<>();
    String fixed =
        "endpoint.region=us-east-1 path.style.access=true access.key=dummy secret.key=dummy"
            + " endpoint=http://127.0.0.1:";
    for (String option :
        (fixed + s3.getAddress().getPort() + " " + options).strip().split(" ", -1)) {
      String[] pair = option.replace("BUCKET", bucket).split("=", 2);
      settings.put(pair[0], pair[1]);
    }
    return new Place(bucket, Path.of("/lake/f"), settings);
  }

  private Map<String, String> rewrite(Place object) throws IOException {
    Bucket store = (Bucket) Store.of(object);
    Path copy = home.resolve("copy");
    String tag = store.download(object, copy).orElseThrow();
    assertThat(store.replaceIfUnchanged(object, tag, Files.writeString(copy, "new"), "id"))
        .isTrue();
    assertThat(store.label(object)).contains("id");
    return objects.get("f");
  }

  @ParameterizedTest
  @CsvSource({
    "encryption.algorithm=AES256, " + SSE + ", AES256",
    "encryption.algorithm=SSE-KMS encryption.key=k1, " + SSE + "-aws-kms-key-id, k1",
    "encryption.algorithm=DSSE-KMS, " + SSE + ", aws:kms:dsse",
    "encryption.algorithm=SSE-KMS encryption.context=a=b, " + SSE + "-context, eyJhIjoiYiJ9",
    "encryption.algorithm=AES256 bucket.BUCKET.encryption.algorithm=SSE-KMS, " + SSE + ", aws:kms",
    "server-side-encryption-algorithm=SSE-KMS, " + SSE + ", aws:kms",
    "encryption.algorithm=SSE-C encryption.key=KEY, " + CUSTOMER_KEY + ", KEY",
    "acl.default=BucketOwnerFullControl, x-amz-acl, bucket-owner-full-control",
    "create.storage.class=intelligent_tiering, x-amz-storage-class, INTELLIGENT_TIERING"
  })
  void everyPutHasTheOptionAndWhatItWroteCanBeRead(String options, String header, String value)
      throws IOException {
    Place file = object(options.replace("KEY", DUMMY_KEY));
    Store store = Store.of(file);
    assertThat(store.create(file, "body")).isTrue();
    store.replace(file, "body");
    assertThat(store.has(file)).isTrue();
    assertThat(store.read(file)).contains("body");
    rewrite(file);
    assertThat(puts)
        .allSatisfy(put -> assertThat(put).containsEntry(header, value.replace("KEY", DUMMY_KEY)));
  }

  @ParameterizedTest
  @CsvSource({
    "encryption.algorithm=CSE-KMS encryption.key=k1, client-side",
    "bucket.BUCKET.encryption.algorithm=CSE-CUSTOM, client-side",
    "encryption.algorithm=SSE-C, cannot be opened",
    "encryption.algorithm=ROT13, cannot be opened",
    "create.storage.class=glacier, storage class",
    "create.storage.class=cheap, storage class"
  })
  void optionThatCannotBeHonouredIsRefused(String options, String words) {
    assertThatThrownBy(() -> Store.of(object(options))).hasMessageContaining(words);
  }

  @Test
  void rewrittenObjectKeepsItsTagsAclKeyClassAndAge() throws IOException {
    Map<String, String> own =
        Map.of(
            SSE,
            "aws:kms",
            SSE + "-aws-kms-key-id",
            "theirs",
            "x-amz-storage-class",
            "STANDARD_IA",
            "x-amz-meta-source",
            "till",
            "cache-control",
            "no-store");
    objects.put("f", own);
    tags = "<Tag><Key>keep for</Key><Value>a&amp;b</Value></Tag>";
    grants += grant("CanonicalUser", "<ID>partner</ID>", "READ");
    grants += grant("Group", "<URI>urn:logs</URI>", "READ");
    Place file = object("encryption.algorithm=SSE-KMS encryption.key=ours acl.default=Private");
    rewrite(file);
    assertThat(rewrite(file))
        .containsAllEntriesOf(own)
        .containsEntry("x-amz-tagging", "keep%20for=a%26b")
        .containsEntry("x-amz-grant-full-control", "id=\"owner\"")
        .containsEntry("x-amz-grant-read", "id=\"partner\", uri=\"urn:logs\"")
        .doesNotContainKey("x-amz-acl");
    assertThat(((Bucket) Store.of(file)).firstWritten(file))
        .contains(Instant.parse("2023-01-02T00:00:00Z"));
  }

  @Test
  void objectWithoutTheCustomersKeyStaysReadableWithoutIt() throws IOException {
    objects.put("f", Map.of());
    assertThat(rewrite(object("encryption.algorithm=SSE-C encryption.key=" + DUMMY_KEY)))
        .doesNotContainKeys(CUSTOMER_KEY, "x-amz-grant-full-control", "x-amz-tagging");
  }

  @Test
  void aclThatCannotBeReadStopsTheRewriteUnlessTheStoreHasNone() throws IOException {
    objects.put("f", Map.of());
    aclStatus = 403;
    assertThatThrownBy(() -> rewrite(object(""))).hasMessageContaining("s3:GetObjectAcl");
    assertThat(objects.get("f")).isEmpty();
    aclStatus = 501;
    assertThat(rewrite(object(""))).containsKey("if-match");
  }
}
