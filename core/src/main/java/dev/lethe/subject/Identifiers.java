package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Location;
import dev.lethe.id.IdText;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Ascii;
import dev.lethe.text.Unescaped;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds people's distinctive identifiers within text. It splits the text and looks each part up, so
 * it costs the same for a thousand people as for one, and finds people who are known only by
 * digests.
 */
public final class Identifiers {
  public static final String MARK = "[erased]";

  private static final int SHORTEST_ID = 8;
  private static final int SHORTEST_NUMBER = 12;
  private static final int LONGEST_ID = 128;
  private static final int UUID_LENGTH = 36;
  private static final int UUID_DIGITS = 32;
  private static final byte[] NATIONAL = "national:".getBytes(UTF_8);
  private static final Field TEXT =
      Field.plain("text", FieldType.Primitive.STRING, new Location(Path.of(""), 1));

  /** Where somebody's identifier stands, in bytes, and as what it identifies them. */
  public record Hit(int from, int to, KeyColumn key, List<SubjectRef> owners) {
    boolean fills(byte[] text) {
      return new String(text, 0, from, UTF_8).isBlank()
          && new String(text, to, text.length - to, UTF_8).isBlank();
    }
  }

  private final IdentifierForms terms;
  private final List<KeyColumn> keys = new ArrayList<>();
  private final Set<SubjectType.Match> learntHashed = EnumSet.noneOf(SubjectType.Match.class);
  private final int[] idLengths;

  public Identifiers(Collection<SubjectType> types, IdentifierForms terms) {
    this(types, terms, Optional.empty());
  }

  /** For one group of people. It is faster where their terms can be listed. */
  public Identifiers(
      Collection<SubjectType> types, IdentifierForms terms, Optional<Set<Term>> listed) {
    this.terms = terms;
    for (SubjectType type : types) {
      keys.add(new KeyColumn(type, null, TEXT));
      for (SubjectType.Link link :
          type.links().stream().filter(one -> !one.keep() && !one.isJoined()).toList()) {
        keys.add(new KeyColumn(type, link, TEXT));
        if (terms.keyless().linksLearntHashed().contains(link.sources())) {
          learntHashed.add(link.match());
        }
      }
    }
    this.idLengths =
        listed
            .filter(any -> !learntHashed.contains(SubjectType.Match.EXACT))
            .map(this::lengthsOf)
            .orElseGet(() -> IntStream.rangeClosed(SHORTEST_ID, LONGEST_ID).toArray());
  }

  private int[] lengthsOf(Set<Term> listed) {
    Set<String> exact =
        keys.stream()
            .filter(key -> match(key) == SubjectType.Match.EXACT)
            .map(KeyColumn::kind)
            .collect(toSet());
    return listed.stream()
        .filter(
            term ->
                IdentifierForms.isHash(term.text())
                    || (exact.contains(term.kind()) && isDistinctive(term.text())))
        .mapToInt(term -> term.text().getBytes(UTF_8).length)
        .flatMap(
            length ->
                length == UUID_LENGTH ? IntStream.of(UUID_DIGITS, length) : IntStream.of(length))
        .distinct()
        .sorted()
        .toArray();
  }

  /** Whether an id is too unusual to stand in a text by chance. */
  public static boolean isDistinctive(String id) {
    return id.chars().anyMatch(Character::isDigit)
        && id.length() <= LONGEST_ID
        && id.length()
            >= (id.chars().anyMatch(Character::isLetter) ? SHORTEST_ID : SHORTEST_NUMBER);
  }

  /** The text with a mark in place of each identifier. It never grows, so it fits its column. */
  public String cut(
      String text, @Nullable Instant rowTime, SubjectMatcher wanted, Consumer<SubjectRef> found) {
    byte[] bytes = text.getBytes(UTF_8);
    List<Trace> traces = traces(bytes, rowTime, wanted, hit -> true);
    traces.forEach(trace -> found.accept(trace.subject()));
    // A cut can leave a new word's boundary, behind which another identifier shows.
    return traces.isEmpty() ? text : cut(cut(bytes, traces), rowTime, wanted, found);
  }

  /** The text with a mark in place of each of these traces. */
  public static String cut(byte[] text, List<Trace> traces) {
    List<Trace> inOrder = new ArrayList<>(traces);
    inOrder.sort(
        Comparator.comparingInt(Trace::from).thenComparing(Trace::to, Comparator.reverseOrder()));
    StringBuilder kept = new StringBuilder();
    int done = 0;
    for (Trace trace : inOrder) {
      if (trace.from() >= done) {
        int length = new String(text, trace.from(), trace.to() - trace.from(), UTF_8).length();
        kept.append(new String(text, done, trace.from() - done, UTF_8))
            .append(length < MARK.length() ? "*".repeat(length) : MARK);
      }
      done = Math.max(done, trace.to());
    }
    return kept.append(new String(text, done, text.length - done, UTF_8)).toString();
  }

  /** Those hits in a whole text that count, with one trace for each owner. */
  public List<Trace> traces(
      byte[] text, @Nullable Instant rowTime, SubjectMatcher wanted, Predicate<Hit> counts) {
    List<Trace> traces = new ArrayList<>();
    for (Hit hit : find(text, 0, text.length, rowTime, wanted)) {
      Fact.Kind kind =
          switch (match(hit.key())) {
            case EMAIL -> Fact.Kind.EMAIL;
            case PHONE -> Fact.Kind.PHONE;
            case EXACT, WORDS -> Fact.Kind.ID;
          };
      for (SubjectRef owner : counts.test(hit) ? hit.owners() : List.<SubjectRef>of()) {
        traces.add(
            new Trace(hit.from(), hit.to(), owner, kind, Trace.Weight.ALONE, 0, hit.fills(text)));
      }
    }
    return traces;
  }

  public List<Hit> find(
      byte[] text, int start, int length, @Nullable Instant rowTime, SubjectMatcher wanted) {
    int first = keys.isEmpty() ? start + length : Ascii.nextDigitOrAt(text, start, start + length);
    if (first == start + length) {
      return List.of();
    }
    List<Hit> hits = findAsWritten(text, start, length, first, rowTime, wanted);
    Unescaped plain = Unescaped.of(text, start, length);
    if (plain != null) {
      // What only looks like an escape may be a part of the value.
      hits.removeIf(hit -> !plain.hasEscapeIn(hit.from(), hit.to()));
      byte[] bytes = plain.bytes();
      for (Hit hit :
          findAsWritten(
              bytes,
              0,
              bytes.length,
              Ascii.nextDigitOrAt(bytes, 0, bytes.length),
              rowTime,
              wanted)) {
        hits.add(
            new Hit(plain.origin(hit.from()), plain.origin(hit.to()), hit.key(), hit.owners()));
      }
    }
    return hits;
  }

  private List<Hit> findAsWritten(
      byte[] text,
      int start,
      int length,
      int first,
      @Nullable Instant rowTime,
      SubjectMatcher wanted) {
    List<Hit> hits = new ArrayList<>();
    new Candidates(
            text,
            start,
            length,
            (kind, from, to, plain) -> {
              if (mayBeWanted(kind, text, from, to, plain, wanted)) {
                String value = new String(text, from, to - from, UTF_8);
                for (KeyColumn key : keys) {
                  List<SubjectRef> owners =
                      fits(key, kind, value) ? owners(key, value, rowTime, wanted) : List.of();
                  if (!owners.isEmpty()
                      && new Surroundings(text, start, start + length, from, to).readsAs(kind)) {
                    hits.add(new Hit(from, to, key, owners));
                  }
                }
              }
            })
        .visit(first, idLengths);
    return hits;
  }

  private List<SubjectRef> owners(
      KeyColumn key, String value, @Nullable Instant rowTime, SubjectMatcher wanted) {
    return terms.inCell(key, value).stream()
        .flatMap(term -> wanted.owners(term, rowTime).stream())
        .distinct()
        .toList();
  }

  private static boolean fits(KeyColumn key, Candidates.Kind kind, String value) {
    boolean exact = match(key) == SubjectType.Match.EXACT;
    return switch (kind) {
      case EMAIL -> exact || match(key) == SubjectType.Match.EMAIL;
      case PHONE ->
          exact
              ? value.startsWith("+")
              : match(key) == SubjectType.Match.PHONE
                  && StringUtils.stripStart(IdText.digits(value), "0").length()
                      >= Candidates.LEAST_PHONE_DIGITS;
      case ID -> IdentifierForms.isHash(value) || (exact && isDistinctive(value));
    };
  }

  private static SubjectType.Match match(KeyColumn key) {
    return key.link() == null ? SubjectType.Match.EXACT : key.link().match();
  }

  /**
   * Spares nearly every candidate its string and its look-up. A property test holds it to those.
   */
  private boolean mayBeWanted(
      Candidates.Kind kind, byte[] text, int from, int to, boolean plain, SubjectMatcher wanted) {
    return switch (kind) {
      case EMAIL ->
          learntHashed.contains(SubjectType.Match.EMAIL)
              || mayBeWord(text, from, to, plain, wanted);
      case PHONE ->
          learntHashed.contains(SubjectType.Match.PHONE) || mayBePhone(text, from, to, wanted);
      case ID -> mayBeWord(text, from, to, plain, wanted);
    };
  }

  private boolean mayBeWord(byte[] text, int from, int to, boolean plain, SubjectMatcher wanted) {
    if (learntHashed.contains(SubjectType.Match.EXACT) || wanted.mayOwn(text, from, to - from)) {
      return true;
    }
    // Capitals count in any id but an address or a UUID, and so do the spaces of a whole text.
    boolean hasOneForm =
        plain
            || ((Ascii.kinds(text, from, to - from) & Ascii.AT) == 0
                && to - from != UUID_LENGTH
                && Ascii.isAscii(text, from, to - from));
    if (hasOneForm && !SearchForms.mayHaveAnother(text, from, to - from)) {
      return false;
    }
    return SearchForms.of(new String(text, from, to - from, UTF_8)).stream()
        .map(form -> form.getBytes(UTF_8))
        .anyMatch(form -> wanted.mayOwn(form, 0, form.length));
  }

  // Every wanted number has a key of its national digits, which follow up to three of a country.
  private static boolean mayBePhone(byte[] text, int from, int to, SubjectMatcher wanted) {
    byte[] key = new byte[NATIONAL.length + to - from];
    int end = NATIONAL.length;
    for (int at = from; at < to; at++) {
      if (text[at] >= '0' && text[at] <= '9') {
        key[end++] = text[at];
      }
    }
    boolean plus = text[from] == '+' || text[from + 1] == '+';
    key[NATIONAL.length - 1] = '+';
    if (plus && wanted.mayOwn(key, NATIONAL.length - 1, end - NATIONAL.length + 1)) {
      return true;
    }
    int first = NATIONAL.length;
    for (int tries = plus || (key[first] == '0' && key[first + 1] == '0') ? 5 : 1;
        tries > 0;
        tries--, first++) {
      while (first < end && key[first] == '0') {
        first++;
      }
      if (first >= end) {
        return false;
      }
      System.arraycopy(NATIONAL, 0, key, first - NATIONAL.length, NATIONAL.length);
      if (wanted.mayOwn(key, first - NATIONAL.length, end - first + NATIONAL.length)) {
        return true;
      }
    }
    return false;
  }
}
