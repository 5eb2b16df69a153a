package dev.lethe.client;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.ProofRecord;
import dev.lethe.request.Lifecycle;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestParser;
import dev.lethe.request.RequestState;
import dev.lethe.screening.FreeText;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Accepts, on the record, that something which the deep search finds may stay. */
public final class Waivers {
  private final Settings settings;
  private final Supplier<Deployment> contracts;

  Waivers(Settings settings, Supplier<Deployment> contracts) {
    this.settings = settings;
    this.contracts = contracts;
  }

  void waive(
      String requestId, String table, @Nullable String column, String reason, @Nullable String by) {
    OpenLedger ledger = new OpenLedger(settings);
    Deployment deployment = contracts.get();
    ledger.append(
        () -> List.of(waiver(deployment, ledger.request(requestId), table, column, reason, by)));
  }

  private static Event.Waived waiver(
      Deployment deployment,
      RequestState request,
      String table,
      @Nullable String column,
      String reason,
      @Nullable String by) {
    List<String> open = Lifecycle.waivable(request.status(), request.outcome().notCovered());
    if (open.isEmpty()) {
      throw new Denied(
          Denied.Ground.STALE_OR_LATE,
          "The deep search does not keep this request open, so there is nothing to waive.");
    }
    String given =
        column == null ? Strings.CS.removeEnd(table, "/") : ProofRecord.nameOf(table, column);
    Optional<String> whole = column == null ? meant(given, places(request)) : Optional.empty();
    String name =
        whole
            .or(() -> meant(given, open))
            .orElseThrow(
                () ->
                    new Denied(
                        Denied.Ground.STALE_OR_LATE,
                        "Name one of the columns that keep this request open: "
                            + String.join(", ", open)
                            + ". For all of a place, leave the column out."));
    StaffWords words = new StaffWords(deployment, request);
    words.requireFit(reason);
    String staff = words.recordable(by);
    if (whole.isPresent()) {
      return new Event.Waived(request.id(), name, null, reason, staff);
    }
    int dot =
        column == null || column.isEmpty()
            ? name.lastIndexOf('.')
            : name.length() - column.length() - 1;
    return dot < 0
        ? new Event.Waived(request.id(), name, "", reason, staff)
        : new Event.Waived(
            request.id(), name.substring(0, dot), name.substring(dot + 1), reason, staff);
  }

  /** The places that keep a request open, and the folders above them. */
  private static Set<String> places(RequestState request) {
    Set<String> places = new TreeSet<>();
    for (ProofRecord proof : request.outcome().proofs()) {
      proof.findings().forEach(finding -> places.add(finding.place()));
      proof.unreached().forEach(gap -> places.add(gap.place()));
    }
    for (String place : List.copyOf(places)) {
      for (int slash = place.indexOf('/', 1); slash > 0; slash = place.indexOf('/', slash + 1)) {
        places.add(place.substring(0, slash));
      }
    }
    return places;
  }

  // A table with no contract goes by its path, and its last folder will do if no other has that
  // name.
  private static Optional<String> meant(String given, Collection<String> names) {
    List<String> below =
        names.stream().filter(name -> Strings.CI.endsWith(name, "/" + given)).toList();
    return Stream.of(
            names.stream().filter(given::equals),
            names.stream().filter(given::equalsIgnoreCase),
            below.stream().filter(name -> below.size() == 1))
        .flatMap(some -> some)
        .findFirst();
  }

  /**
   * Waives, for every request from now on, all at and below a path or one column there.
   *
   * @param path a table's name, or a path from the lake on
   */
  public ProofRecord.Waiver add(
      String path, @Nullable String column, String reason, @Nullable String by) {
    String place =
        Strings.CS.removeEnd(
            Strings.CS.removeStart(Strings.CS.removeStart(path, settings.lake() + "/"), "./"), "/");
    if (place.isBlank()
        || place.startsWith("/")
        || place.contains("://")
        || !RequestParser.isPrintable(place + column)
        || "".equals(column)) {
      throw new Refusal(
          "Give a table's name, or a path from the lake on, of up to 200 characters with its"
              + " column.");
    }
    StaffWords.requireText(reason);
    References.refuseIf(FreeText.hasAddressOrNumber(reason) || place.contains("@"));
    OpenLedger ledger = new OpenLedger(settings);
    References.requireFit(
        Joiner.on("; ").skipNulls().join(place, column, reason, by),
        contracts.get(),
        ledger.book());
    String id = "w" + Hmac.randomHex().substring(0, 12);
    Event waiver =
        new Event.PathWaived(
            id, place, column, reason, by == null ? null : OpenLedger.requireName(by));
    ledger.append(() -> List.of(waiver));
    return find(ledger, id);
  }

  /** The standing waivers that are in force. */
  public List<ProofRecord.Waiver> list() {
    return new OpenLedger(settings).book().waivers().all();
  }

  /**
   * Ends a standing waiver. The requests that it has let pass stay as they are, and still name it.
   */
  public void end(String waiverId) {
    OpenLedger ledger = new OpenLedger(settings);
    ledger.append(
        () -> List.of(new Event.WaiverEnded(requireNonNull(find(ledger, waiverId).standingId()))));
  }

  private static ProofRecord.Waiver find(OpenLedger ledger, String id) {
    return ledger.book().waivers().all().stream()
        .filter(waiver -> id.equals(waiver.standingId()))
        .findFirst()
        .orElseThrow(
            () ->
                new Denied(
                    Denied.Ground.NOT_FOUND,
                    "No such waiver is in force. See 'lethe waiver list'."));
  }
}
