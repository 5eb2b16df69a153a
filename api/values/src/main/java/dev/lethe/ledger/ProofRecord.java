package dev.lethe.ledger;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one deep search has proven for a request. It names places and kinds, and never a value.
 *
 * @param sought the kinds of value that it looked for
 * @param read null where the search was off
 * @param unlisted how many findings and unreached places there are beyond those in the lists
 * @param waived the waivers without which it would have blocked
 */
public record ProofRecord(
    Stage stage,
    Basis basis,
    List<String> sought,
    @Nullable Read read,
    List<Finding> findings,
    List<Unreached> unreached,
    long unlisted,
    List<Waiver> waived) {

  /** The proof before {@code applied}, which a plan makes too, or the one before {@code purged}. */
  public enum Stage {
    ERASURE,
    PURGE
  }

  /** By what the people were known. */
  public enum Basis {
    PROFILE,
    DIGESTS,
    OFF
  }

  /**
   * How much was read, when the outcome was recorded.
   *
   * @param filesPassedOver those that are neither text nor tables, such as images
   * @param passedOver the first of their folders
   */
  public record Read(
      long places, long files, long bytes, long filesPassedOver, List<String> passedOver) {}

  /**
   * One kind of the person's values, in so many rows of one place.
   *
   * @param column empty in a file that has none
   * @param wayOn the declaration that would erase it
   */
  public record Finding(String place, String column, String kind, long count, String wayOn) {
    public String name() {
      return nameOf(place, column);
    }
  }

  /** A place that could not be read, which blocks as a finding does. */
  public record Unreached(String place, String why) {}

  /**
   * A waiver for a table, a file, or all in a folder.
   *
   * @param column {@code *} for what cannot be read, and null for everything
   * @param standingId null for a waiver of one request
   */
  public record Waiver(
      String place,
      @Nullable String column,
      String reason,
      @Nullable String by,
      @Nullable String standingId) {
    public String name() {
      return nameOf(place, column == null ? "" : column);
    }

    public boolean coversFinding(String at, String foundIn) {
      return (column != null && name().equals(nameOf(at, foundIn)))
          || (reaches(at) && (column == null || column.equals(foundIn)));
    }

    public boolean coversUnreached(String at) {
      return reaches(at) && (column == null || column.equals("*"));
    }

    // A waiver of one finding goes no further than what its giver saw.
    private boolean reaches(String at) {
      return (column != null && standingId == null)
          ? at.equals(place)
          : (at + "/").startsWith(place + "/");
    }

    public String describe() {
      return name()
          + (standingId == null ? " was waived" : " is under the standing waiver " + standingId)
          + (by == null ? "" : " by " + by)
          + ": "
          + reason;
    }
  }

  /** As {@code table.column}. */
  public static String nameOf(String place, String column) {
    return column.isEmpty() ? place : place + "." + column;
  }

  /** What it adds to the places that a request does not cover. */
  public List<Outcome.Gap> gaps() {
    return Stream.of(
            findings.stream().map(found -> new Outcome.Gap("found_undeclared", found.name())),
            unreached.stream().map(gap -> new Outcome.Gap("unsearched", gap.place)),
            waived.stream().map(waiver -> new Outcome.Gap("waived", waiver.name())))
        .flatMap(some -> some)
        .distinct()
        .toList();
  }

  /** For people to read. The request's notes have the findings. */
  public String describe() {
    String search =
        stage == Stage.ERASURE
            ? "The deep search of current data"
            : "The deep search before the end of the purge";
    if (basis == Basis.OFF) {
      return search + " was off.";
    }
    StringBuilder text =
        new StringBuilder(
            search + " looked for: " + String.join(", ", sought).replace('_', ' ') + ".");
    if (basis == Basis.DIGESTS) {
      text.append(
          " It had no profile, so it went by digests alone, and could not know a name or a"
              + " street.");
    }
    if (read != null) {
      text.append(
          String.format(
              Locale.US,
              " Places read: %,d (files: %,d, bytes: %,d).",
              read.places,
              read.files,
              read.bytes));
      if (read.filesPassedOver > 0) {
        text.append(
            String.format(
                Locale.US,
                " Files that are neither text nor tables, and were not searched: %,d, in %s.",
                read.filesPassedOver,
                String.join(", ", read.passedOver)));
      }
    }
    return text
        + " Findings: %d. Not reached: %d. Waivers: %d."
            .formatted(findings.size(), unreached.size(), waived.size())
        + (unlisted == 0 ? "" : " Another " + unlisted + " are not listed.");
  }

  /** Without the numbers and the sample, which move with any write to the lake. */
  ProofRecord gist() {
    return new ProofRecord(
        stage,
        basis,
        sought,
        null,
        findings.stream()
            .map(one -> new Finding(one.place, one.column, one.kind, 0, one.wayOn))
            .toList(),
        unreached,
        0,
        waived);
  }

  ProofRecord screened(UnaryOperator<String> screen) {
    return new ProofRecord(
        stage,
        basis,
        sought,
        read == null
            ? null
            : new Read(
                read.places,
                read.files,
                read.bytes,
                read.filesPassedOver,
                read.passedOver.stream().map(screen).toList()),
        findings.stream()
            .map(
                one ->
                    new Finding(
                        screen.apply(one.place),
                        screen.apply(one.column),
                        one.kind,
                        one.count,
                        one.wayOn))
            .toList(),
        unreached.stream()
            .map(one -> new Unreached(screen.apply(one.place), screen.apply(one.why)))
            .toList(),
        unlisted,
        waived.stream()
            .map(
                one ->
                    new Waiver(
                        screen.apply(one.place),
                        one.column == null ? null : screen.apply(one.column),
                        screen.apply(one.reason),
                        one.by == null ? null : screen.apply(one.by),
                        one.standingId))
            .toList());
  }
}
