package dev.lethe.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What became of one table or, with no table, of a whole request. */
public record Outcome(
    @Nullable String table,
    Status status,
    @Nullable String strategy,
    long rowsMatched,
    long rowsChanged,
    long rowsRemaining,
    @Nullable Long versionBefore,
    @Nullable Long versionAfter,
    @Nullable String contractVersion,
    @Nullable Reason reason,
    List<String> notes,
    List<Gap> notCovered,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Purge purge,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String rewriter,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ProofRecord> proofs) {
  private static final Pattern COUNT = Pattern.compile("\\d[\\d,]* ((more )?\\p{L}+?)s?\\b");

  /**
   * How far a table's purge has come, once it has begun and until it ends.
   *
   * @param filesGone whether the old files are removed, so that only the log can still hold values
   * @param waitsFor why it is not finished. The outcome's first note repeats it for readers.
   */
  public record Purge(boolean filesGone, String waitsFor) {}

  public Outcome(
      @Nullable String table,
      Status status,
      @Nullable String strategy,
      long rowsMatched,
      long rowsChanged,
      long rowsRemaining,
      @Nullable Long versionBefore,
      @Nullable Long versionAfter,
      @Nullable String contractVersion,
      @Nullable Reason reason,
      List<String> notes,
      List<Gap> notCovered) {
    this(
        table,
        status,
        strategy,
        rowsMatched,
        rowsChanged,
        rowsRemaining,
        versionBefore,
        versionAfter,
        contractVersion,
        reason,
        notes,
        notCovered,
        null,
        null);
  }

  public Outcome(
      @Nullable String table,
      Status status,
      @Nullable String strategy,
      long rowsMatched,
      long rowsChanged,
      long rowsRemaining,
      @Nullable Long versionBefore,
      @Nullable Long versionAfter,
      @Nullable String contractVersion,
      @Nullable Reason reason,
      List<String> notes,
      List<Gap> notCovered,
      @Nullable Purge purge,
      @Nullable String rewriter) {
    this(
        table,
        status,
        strategy,
        rowsMatched,
        rowsChanged,
        rowsRemaining,
        versionBefore,
        versionAfter,
        contractVersion,
        reason,
        notes,
        notCovered,
        purge,
        rewriter,
        List.of());
  }

  public Outcome {
    proofs = Objects.requireNonNullElse(proofs, List.of());
    // Entries from before this field existed say the same in their reason and first note.
    if (purge == null
        && table != null
        && reason != null
        && !notes.isEmpty()
        && (status == Status.APPLIED || status == Status.NO_MATCH)) {
      purge = new Purge(reason == Reason.LOG_HOLDS_VALUES, notes.get(0));
    }
  }

  /** A place that an erasure does not reach. */
  public record Gap(String kind, @Nullable String name) {
    /** For people to read, without saying twice that a table has no contract. */
    public static List<String> describe(List<Gap> gaps) {
      Set<Gap> all = Set.copyOf(gaps);
      return gaps.stream()
          .filter(
              gap ->
                  !gap.kind.equals("no_contract")
                      || !all.contains(new Gap("only_searched", gap.name)))
          .map(Gap::describe)
          .toList();
    }

    public String describe() {
      return switch (kind) {
        case "link_unknown" ->
            name + " (reached only by a link that is not known for every subject)";
        case "no_subject" -> name + " (has personal fields, and no subject type reaches it)";
        case "no_contract" -> name + " (a Delta table with no contract)";
        case "unlisted" -> name + " (could not be listed)";
        case "other_format" -> name + " (a table in the catalog that is not Delta's)";
        case "undeclared_columns" -> name + " (has columns that its contract does not know)";
        case "unread_mark" ->
            name + " (its contract mentions personal data here, and marks no field)";
        case "id_form" -> name + " (holds ids as numbers, and an id was not written as one)";
        case "only_searched" -> name + " (has no contract, and was only searched)";
        case "found_undeclared" -> name + " (holds the person, and is not declared so)";
        case "unsearched" -> name + " (could not be searched)";
        case "waived" -> name + " (left as it is under a waiver)";
        case "source_database" -> "the database that " + name + " is streamed from";
        case "person_keys" -> "the person keys (they could not be deleted)";
        case "quarantine" -> "quarantine tables";
        case "landing" -> "landing files";
        default -> kind;
      };
    }
  }

  /** Whether this outcome of a request says that a search was made, and found no row at all. */
  public boolean matchedNobody() {
    return table == null
        && rowsMatched == 0
        && rowsChanged == 0
        && (status == Status.PLANNED
            || status.isWaiting()
            || status == Status.HELD
            || status.isErased());
  }

  /** Why this outcome of a request is no plain erasure, whatever its status. */
  public List<Caveat> caveats() {
    List<Caveat> caveats = new ArrayList<>();
    if (matchedNobody()) {
      caveats.add(Caveat.NOBODY_MATCHED);
    }
    if (notCovered.stream().anyMatch(gap -> gap.kind.equals("waived"))) {
      caveats.add(Caveat.WAIVED);
    }
    if (proofs.stream().anyMatch(proof -> proof.basis() == ProofRecord.Basis.OFF)
        || (table == null && status.isErased() && proofs.isEmpty())) {
      caveats.add(Caveat.NO_DEEP_SEARCH);
    }
    return caveats;
  }

  /** This outcome of a request with the proofs that still stand, and with a new one, if any. */
  public Outcome after(Outcome earlier, @Nullable ProofRecord proof) {
    if (proof == null) {
      return status == Status.REJECTED || status == Status.CANCELLED
          ? this
          : with(notes, notCovered, purge, earlier.proofs);
    }
    List<Gap> waived = new ArrayList<>(earlier.notCovered);
    waived.removeIf(gap -> !gap.kind.equals("waived"));
    List<ProofRecord> standing = new ArrayList<>();
    for (ProofRecord old : earlier.proofs) {
      if (old.stage().compareTo(proof.stage()) < 0) {
        standing.add(old);
      } else if (proof.basis() == ProofRecord.Basis.PROFILE) {
        // A search without the profile cannot tell that what was waived has gone.
        waived.removeAll(old.gaps());
      }
    }
    standing.add(proof);
    List<Gap> gaps =
        Stream.of(
                standing.stream().flatMap(one -> one.gaps().stream()),
                waived.stream(),
                notCovered.stream()
                    .filter(gap -> !gap.kind.matches("found_undeclared|unsearched|waived")))
            .flatMap(some -> some)
            .distinct()
            .toList();
    return with(notes, gaps, purge, List.copyOf(standing));
  }

  /** With each text that could quote the name of a file or a column passed through a screen. */
  public Outcome screened(UnaryOperator<String> screen) {
    return with(
        notes.stream().map(note -> Caveat.isOne(note) ? note : screen.apply(note)).toList(),
        notCovered.stream()
            .map(gap -> gap.name == null ? gap : new Gap(gap.kind, screen.apply(gap.name)))
            .distinct()
            .toList(),
        purge == null ? null : new Purge(purge.filesGone, screen.apply(purge.waitsFor)),
        proofs.stream().map(proof -> proof.screened(screen)).toList());
  }

  public static Outcome rejected(Reason reason, String note) {
    return ofRequest(Status.REJECTED, List.of(), reason, List.of(note), List.of());
  }

  public static Outcome ofRequest(
      Status status,
      Collection<Outcome> tables,
      @Nullable Reason reason,
      List<String> notes,
      List<Gap> notCovered) {
    return new Outcome(
        null,
        status,
        null,
        tables.stream().mapToLong(Outcome::rowsMatched).sum(),
        tables.stream().mapToLong(Outcome::rowsChanged).sum(),
        tables.stream().mapToLong(Outcome::rowsRemaining).sum(),
        null,
        null,
        null,
        reason,
        notes,
        notCovered);
  }

  /**
   * Whether the two differ in more than the versions and the proofs' counts, which move with any
   * other write.
   */
  public boolean saysMoreThan(@Nullable Outcome earlier) {
    return earlier == null || !gist().equals(earlier.gist());
  }

  private Outcome gist() {
    return withVersions(null, null)
        .with(
            notes.stream()
                .map(
                    note ->
                        note.startsWith("The deep search")
                            ? COUNT.matcher(note).replaceAll("$1")
                            : note)
                .toList(),
            notCovered,
            purge,
            proofs.stream().map(ProofRecord::gist).toList());
  }

  /** Whether this outcome of a table keeps its request incomplete. */
  public boolean blocks() {
    return status.blocks() || reason == Reason.ERASURE_OFF;
  }

  /** The same counts under another status. */
  public Outcome as(Status next, @Nullable Reason why, List<String> newNotes) {
    return copy(next, rowsRemaining, versionBefore, versionAfter, why, newNotes, null, rewriter);
  }

  /** With the name of what changed the table's rows: {@code direct}, {@code spark}, or both. */
  public Outcome withRewriter(@Nullable String name) {
    return copy(status, rowsRemaining, versionBefore, versionAfter, reason, notes, purge, name);
  }

  public Outcome withRemaining(long rows) {
    return copy(status, rows, versionBefore, versionAfter, reason, notes, purge, rewriter);
  }

  public Outcome withVersions(@Nullable Long before, @Nullable Long after) {
    return copy(status, rowsRemaining, before, after, reason, notes, purge, rewriter);
  }

  /** This table's outcome once its old files are removed, and the versions from one on are kept. */
  public Outcome withFilesGone(long kept) {
    return awaiting(Reason.LOG_HOLDS_VALUES, new Purge(true, "The log is not checked yet."))
        .withVersions(versionBefore, kept);
  }

  /**
   * This table's outcome while its purge waits. For any reason but the log, the files are due
   * again.
   */
  public Outcome awaitingPurge(Reason why, String note) {
    return awaiting(why, new Purge(why == Reason.LOG_HOLDS_VALUES, note));
  }

  public Outcome purged() {
    return as(Status.PURGED, null, lastingNotes().toList());
  }

  private Outcome awaiting(Reason why, Purge next) {
    List<String> said = Stream.concat(Stream.of(next.waitsFor()), lastingNotes()).toList();
    return copy(status, rowsRemaining, versionBefore, versionAfter, why, said, next, rewriter);
  }

  private Stream<String> lastingNotes() {
    return notes.stream().filter(note -> purge == null || !note.equals(purge.waitsFor()));
  }

  private Outcome with(
      List<String> notes, List<Gap> notCovered, @Nullable Purge purge, List<ProofRecord> proofs) {
    return new Outcome(
        table,
        status,
        strategy,
        rowsMatched,
        rowsChanged,
        rowsRemaining,
        versionBefore,
        versionAfter,
        contractVersion,
        reason,
        notes,
        notCovered,
        purge,
        rewriter,
        proofs);
  }

  private Outcome copy(
      Status status,
      long rowsRemaining,
      @Nullable Long versionBefore,
      @Nullable Long versionAfter,
      @Nullable Reason reason,
      List<String> notes,
      @Nullable Purge purge,
      @Nullable String rewriter) {
    return new Outcome(
        table,
        status,
        strategy,
        rowsMatched,
        rowsChanged,
        rowsRemaining,
        versionBefore,
        versionAfter,
        contractVersion,
        reason,
        notes,
        notCovered,
        purge,
        rewriter,
        proofs);
  }
}
