package dev.lethe.desk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Backoff;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Status;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.settings.DeskSettings;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.store.Store;
import dev.lethe.text.JsonService;
import dev.lethe.text.Words;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells one endpoint of each change of a request's status, in order and at least once, as Standard
 * Webhooks describes.
 */
final class Webhook {
  private static final int FORMAT = 1;
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final int MOST_ENTRIES = 20_000;
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);

  /** Every change up to this entry of the ledger has been delivered. */
  private record Cursor(int format, long sequence) {}

  private record Message(long sequence, String id, String body) {}

  private final JsonService http =
      new JsonService(Optional.empty(), Map.of(), PATIENCE, PATIENCE, Webhook::unanswered);
  private final Settings settings;
  private final URI url;
  private final Hmac secret;
  private final Place cursor;
  private volatile @Nullable String problem;

  /** A new endpoint hears of what happens from now on. */
  Webhook(Settings settings, DeskSettings.Webhook given) {
    this.settings = settings;
    this.url = given.url();
    this.secret = secret(given.secret());
    // The URL can hold a secret, so the file's name is a keyed digest of it.
    this.cursor =
        Ledger.home(settings)
            .resolve("webhooks")
            .resolve(Keys.of(settings).evidence().hex("webhook\0" + url));
    if (!Store.of(cursor).has(cursor)) {
      Ledger ledger = new Ledger(settings, Clock.systemUTC(), entry -> {}).forHoldsAndLifts();
      ledger.refresh();
      Store.of(cursor).create(cursor, Json.write(new Cursor(FORMAT, ledger.size())));
    }
  }

  static Hmac secret(String given) {
    String encoded = given.strip().replaceFirst("^whsec_", "");
    if (!encoded.matches("([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}(==)?|[A-Za-z0-9+/]{3}=?)?")) {
      throw new Refusal(
          "A secret under desk.webhooks must be base64, with or without 'whsec_' before it."
              + " 'openssl rand -base64 32' makes one.");
    }
    return new Hmac(Base64.getDecoder().decode(encoded));
  }

  static String signature(Hmac secret, String id, long seconds, String body) {
    return "v1,"
        + Base64.getEncoder()
            .encodeToString(secret.digest((id + "." + seconds + "." + body).getBytes(UTF_8)));
  }

  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** It returns now and then, to begin again from a newer snapshot. */
  void follow(StopSignal stop) {
    String json = Store.of(cursor).read(cursor).orElse("");
    Cursor stored = Json.read(json, Cursor.class, "The webhook's cursor " + cursor);
    if (stored.format() > FORMAT) {
      throw new Refusal("A webhook's cursor was written by a newer Lethe. Upgrade this one.");
    }
    LedgerState book = new LedgerState();
    Deque<Message> owed = new ArrayDeque<>();
    Ledger ledger =
        new Ledger(
            settings,
            Clock.systemUTC(),
            entry ->
                read(entry, book)
                    .filter(message -> message.sequence() > stored.sequence())
                    .ifPresent(owed::add));
    ledger.startFromSnapshot(
        snapshot -> snapshot.point().sequence() <= stored.sequence() && book.restore(snapshot));
    ledger.refresh();
    if (ledger.size() < stored.sequence()) {
      LOG.warn(
          "The ledger is behind a webhook's cursor, so the webhook goes on from the ledger's end.");
      save(ledger.size());
      return;
    }
    long saved = stored.sequence();
    do {
      ledger.refresh();
      for (; !owed.isEmpty(); save(owed.remove().sequence())) {
        if (!deliver(owed.element(), stop)) {
          return;
        }
      }
      if (saved != ledger.size()) {
        saved = ledger.size();
        save(saved);
      }
    } while (saved < stored.sequence() + MOST_ENTRIES && stop.pause(Duration.ofMillis(500)));
  }

  private void save(long sequence) {
    Store.of(cursor).replace(cursor, Json.write(new Cursor(FORMAT, sequence)));
  }

  private static Optional<Message> read(Entry entry, LedgerState book) {
    Optional<String> id = Requests.changedBy(entry.event());
    Optional<Status> before = id.flatMap(book::find).map(RequestState::status);
    book.read(entry);
    return id.flatMap(book::find)
        .filter(state -> !before.equals(Optional.of(state.status())))
        .map(state -> message(entry.header(), state, before.orElse(null)));
  }

  private static Message message(Entry.Header entry, RequestState state, @Nullable Status before) {
    Evidence whole = state.evidence();
    Model data =
        new Model()
            .with("request_id", state.id())
            .with("caveats", whole.outcome().caveats())
            .with("status", state.status())
            .with("previous_status", before)
            .with("reason", whole.outcome().reason())
            .with("case_ref", whole.caseRef())
            .with("subject_type", whole.subjectType())
            .with("subject_count", whole.subjectCount())
            .with("due_at", whole.dueAt())
            .with("rows_matched", whole.outcome().rowsMatched())
            .with("rows_changed", whole.outcome().rowsChanged())
            .with("nobody_matched", whole.outcome().matchedNobody());
    Model body =
        new Model()
            .with("type", "request." + Words.of(state.status()))
            .with("timestamp", entry.occurredAt())
            .with("data", data);
    return new Message(entry.sequence(), "msg_" + entry.eventId(), Json.write(body.values()));
  }

  /** False if the desk was stopped first. */
  private boolean deliver(Message message, StopSignal stop) {
    Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(5));
    while (!stop.isStopped()) {
      String sentence = "The webhook at %s %s. It is tried again, and later changes wait for it.";
      String failure =
          post(message).map(why -> sentence.formatted(url.getHost(), why)).orElse(null);
      if (failure != null && !failure.equals(problem)) {
        LOG.warn("{}", failure);
      }
      problem = failure;
      if (failure == null) {
        return true;
      }
      stop.pause(backoff.next());
    }
    return false;
  }

  /** Why it was not delivered, if it was not. */
  private Optional<String> post(Message message) {
    long now = Instant.now().getEpochSecond();
    Map<String, String> headers =
        Map.of(
            "webhook-id",
            message.id(),
            "webhook-timestamp",
            String.valueOf(now),
            "webhook-signature",
            signature(secret, message.id(), now, message.body()));
    try {
      int status = http.deliver(url, headers, message.body());
      return status / 100 == 2 ? Optional.empty() : Optional.of("answered " + status);
    } catch (Refusal unanswered) {
      return Optional.of(Faults.describe(unanswered));
    }
  }

  private static Refusal unanswered(Exception failure) {
    return new Refusal(
        failure instanceof InterruptedException ? "was interrupted" : "does not answer");
  }
}
