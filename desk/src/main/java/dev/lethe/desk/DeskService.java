package dev.lethe.desk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.lethe.client.Denied;
import dev.lethe.client.EvidenceLedger;
import dev.lethe.client.LetheClient;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.client.RequestView;
import dev.lethe.client.SubjectExport;
import dev.lethe.engine.ContractsInForce;
import dev.lethe.evidence.Export;
import dev.lethe.evidence.Verifier;
import dev.lethe.export.StoredExports;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.keys.Keys;
import dev.lethe.ledger.Decision;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Retention;
import dev.lethe.request.LedgerState;
import dev.lethe.request.Lifecycle;
import dev.lethe.retention.RetentionCheck;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.subject.TableScope;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What staff do, by the API or by a page: the client's calls, under the name of whoever asks. */
final class DeskService {

  private final Requests requests;
  private final Tools tools;

  private final StoredExports exports;
  private final Supplier<Deployment> deployment;

  /** What Kafka has stored and no eraser may have taken yet, by request id. */
  private final Cache<String, String> sent = CacheBuilder.newBuilder().maximumSize(100_000).build();

  /** Work over the whole lake or ledger runs one at a time, which bounds the desk's memory. */
  private final Object heavyWork = new Object();

  DeskService(Supplier<Deployment> deployment, Requests requests, Tools tools) {
    this.deployment = deployment;
    this.requests = requests;
    this.tools = tools;
    this.exports = new StoredExports(deployment.get().settings());
  }

  Settings settings() {
    return deployment().settings();
  }

  Requests requests() {
    return requests;
  }

  Tools tools() {
    return tools;
  }

  Deployment deployment() {
    return deployment.get();
  }

  /** What the last active eraser works by, if it has said. */
  Optional<ContractsInForce> inForce() {
    return ContractsInForce.read(settings(), requests.ask(LedgerState::epoch));
  }

  /** The ledger is read first, so that trouble with it is not taken for the caller's mistake. */
  LetheClient client() {
    requests.ask(LedgerState::epoch);
    return uncheckedClient();
  }

  private LetheClient uncheckedClient() {
    return new LetheClient(deployment());
  }

  /** Returns only once Kafka has stored the request. */
  void submit(Request request, Staff staff) {
    if (request.parts() > 1) {
      throw new Problem(
          413, "One request takes up to 10,000 ids, and 900 kB of them. Send the list in parts.");
    }
    String content = request.digest(deployment().keys().evidence());
    Optional<String> earlier =
        requests.ask(book -> book.senders(request.id())).stream()
            .map(Decision.Requested::content)
            .findFirst()
            .or(() -> Optional.ofNullable(sent.getIfPresent(request.id())));
    Optional<Boolean> taken =
        requests.find(
            request.id(),
            state -> state.accepted().filter(accepted -> isSame(accepted, request)).isPresent());
    // Answering "accepted" for other people under an old id would be a false promise.
    if (!earlier.map(content::equals).or(() -> taken).orElse(true)) {
      throw new Problem(
          409,
          "An earlier request has this request_id, and other people or another case. Give this one"
              + " an id of its own.");
    }
    if (taken.isEmpty()) {
      send(request, staff);
      sent.put(request.id(), content);
    }
  }

  private void send(Request request, Staff staff) {
    try {
      if (request.confirm() == null) {
        uncheckedClient().submit(request);
      } else {
        uncheckedClient().submit(request, staff.name(), staff.account());
      }
    } catch (Denied denied) {
      throw denied;
    } catch (Refusal failure) {
      throw new Problem(
          503,
          "The request was not accepted. Send it again later: a repeat does no harm. "
              + Faults.describe(failure));
    }
  }

  // For a request that came by the topic. The ledger does not know its addresses, so those never
  // count as the same.
  private boolean isSame(Event.Accepted taken, Request request) {
    Set<SubjectRef> subjects = Set.copyOf(taken.subjects());
    Keys keys = deployment().keys();
    return taken.dryRun() == (request.confirm() == null)
        && taken.subjectType().equals(request.people().subjectType())
        && (taken.dryRun() || Objects.equals(taken.caseRef(), request.caseRef()))
        && request.people().link() == null
        && request.people().ids().stream()
            .map(id -> SubjectRefs.all(keys, taken.subjectType(), id))
            .noneMatch(digests -> Collections.disjoint(subjects, digests));
  }

  boolean wasSent(String id) {
    return sent.getIfPresent(id) != null;
  }

  RequestView view(String id) {
    Optional<RequestView> view = requests.view(id);
    if (view.isEmpty() && wasSent(id)) {
      throw new Problem(409, "No eraser has taken this request yet. Try again once one has.");
    }
    return view.orElseThrow(() -> Problem.notFound("request"));
  }

  RequestView approve(String id, Staff staff, @Nullable String plan) {
    if (requests.ask(book -> book.senders(id)).stream()
        .anyMatch(sender -> sender.account() != null && sender.account().equals(staff.account()))) {
      throw new Problem(403, "You sent this request, so someone else must approve it.");
    }
    return uncheckedClient().approvals().approve(view(id).requestId(), staff.name(), plan);
  }

  RequestView cancel(String id, Staff staff, String reason) {
    if (!staff.mayCancel(view(id).requesters())) {
      throw new Problem(403, "Only the person who sent a request, or an approver, may cancel it.");
    }
    return uncheckedClient().approvals().cancel(id, staff.name(), reason);
  }

  /** The place is a finding, or all of a table or folder. With none, it is the only finding. */
  RequestView waive(String id, Staff staff, @Nullable String place, String reason) {
    RequestView request = view(id);
    List<String> open = Lifecycle.waivable(request.status(), request.notCovered());
    String meant = place != null ? place : open.size() == 1 ? open.get(0) : "";
    client().waive(id, meant, open.contains(meant) ? "" : null, reason, staff.name());
    return view(id);
  }

  void release(String holdId, String caseRef) {
    List<Holds.Hold> active = requests.ask(book -> List.copyOf(book.holds().active()));
    if (active.stream().noneMatch(hold -> hold.placed().holdId().equals(holdId))) {
      throw Problem.notFound("hold in force");
    }
    uncheckedClient().holds().release(holdId, caseRef);
  }

  StoredExports.Stored export(People people, String caseRef, Staff staff) {
    synchronized (heavyWork) {
      SubjectExport made = client().export(people, caseRef, staff.name());
      StoredExports.Stored stored =
          new StoredExports.Stored(
              StoredExports.FORMAT,
              made.exportId(),
              caseRef,
              staff.name(),
              made.subjects(),
              made.tables(),
              made.problems(),
              made.madeAt(),
              made.madeAt().plus(settings().desk().keepExports()));
      exports.keep(stored, made.zip());
      // An erasure may have swept the exports while this one was being read.
      sweepExports();
      String gone = "The person was erased while the export was made, so it was not kept.";
      return exports.find(stored.exportId()).orElseThrow(() -> new Problem(409, gone));
    }
  }

  /** Catches up with the ledger, and removes the exports that must go. */
  void follow(StopSignal stop) {
    do {
      requests.follow();
      sweepExports();
    } while (stop.pause(Duration.ofSeconds(5)));
  }

  private void sweepExports() {
    if (!exports.list().isEmpty()) {
      requests.ask(
          book -> {
            exports.sweep(book, Instant.now());
            return true;
          });
    }
  }

  List<StoredExports.Stored> exports() {
    return exports.list().stream().filter(this::mayStay).toList();
  }

  private boolean mayStay(StoredExports.Stored stored) {
    return !requests.ask(book -> StoredExports.mustGo(stored, book, Instant.now()));
  }

  void downloadExport(Call call) {
    Optional<byte[]> zip = exports.find(call.id()).filter(this::mayStay).flatMap(exports::zip);
    if (zip.isEmpty()) {
      throw new Problem(
          404, "There is no such export. One goes when it expires, or when its person is erased.");
    }
    call.download(call.id() + ".zip", "application/zip").result(zip.get());
  }

  Verifier.Result verify(@Nullable String head) {
    if (head != null && !head.matches("\\p{XDigit}{64}")) {
      throw new Problem(400, "A head is the 64 hex digits that an earlier verification gave.");
    }
    synchronized (heavyWork) {
      return Problem.orUnavailable(
          () ->
              uncheckedClient().evidence().verify(uncheckedClient().evidence().publicKeys(), head));
    }
  }

  void downloadReport(Call call) {
    String id = view(call.id()).requestId();
    Verifier.Result verified = verify(null);
    if (!verified.valid()) {
      throw new Problem(
          409, "No report was written, because the ledger does not verify. " + verified.problem());
    }
    Deployment now = deployment();
    String html = requests.find(id, state -> tools.report(now, state, verified)).orElseThrow();
    call.download("report-" + id + ".html", "text/html; charset=utf-8")
        .result(html.getBytes(UTF_8));
  }

  /**
   * Through a file, so that a failure half way is an error, and not a download that looks whole.
   */
  void downloadEvidence(Call call) throws IOException {
    Path file = Files.createTempFile("lethe-desk-", "");
    try {
      synchronized (heavyWork) {
        try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
          Export.eachLine(settings(), line -> out.write(line + "\n"));
          if (out.checkError()) {
            throw new Problem(
                503, "The evidence could not be written in full. Check the desk's disk.");
          }
        }
      }
      call.download("evidence.jsonl", "application/jsonl").result(Files.newInputStream(file));
    } finally {
      Files.delete(file);
    }
  }

  EvidenceLedger.Found find(People one) {
    synchronized (heavyWork) {
      return client().evidence().find(one);
    }
  }

  List<Retention> retention() {
    synchronized (heavyWork) {
      return Problem.orUnavailable(() -> new RetentionCheck(deployment(), Instant.now()).all());
    }
  }

  List<String> withoutWindow() {
    return deployment().tablesAndFolders().stream()
        .filter(table -> table.contract().retention().isEmpty())
        .map(TableScope::name)
        .toList();
  }
}
