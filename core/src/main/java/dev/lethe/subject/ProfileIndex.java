package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.lethe.fault.Location;
import dev.lethe.id.IdText;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Ascii;
import dev.lethe.text.TextWord;
import dev.lethe.text.Unescaped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the values of people's profiles within text, at about one cost for any number of them. */
final class ProfileIndex {
  private static final int SHORTEST_DOCUMENT = 7;
  private static final int SHORTEST_NUMBER = 9;
  private static final int FEWEST_DIGITS = 4;
  private static final int LONGEST_DOCUMENT = 40;
  private static final IdentifierForms IN_CLEAR =
      new IdentifierForms.Keyless(Set.of(), Set.of()).terms();

  /** A type under which the addresses and numbers are sought that no link has. */
  private static final SubjectType CONTACTS =
      new SubjectType(
          "",
          List.of(),
          List.of(link(SubjectType.Match.EMAIL), link(SubjectType.Match.PHONE)),
          List.of(),
          false,
          List.of(),
          false,
          List.of());

  private record Phrase(List<String> words, Fact fact, Trace.Weight weight, boolean mustFill) {}

  private final Map<String, Set<Phrase>> byFirstWord = new HashMap<>();
  private final Map<SubjectRef, Set<String>> nameWords = new HashMap<>();
  private final Map<String, Set<Fact>> documents = new HashMap<>();
  private final List<Fact> contacts = new ArrayList<>();

  /** Each answers as the person whose bits are its place in {@link #contacts}. */
  private final SubjectMatcher byContact;

  private final Identifiers contactsInText;
  private final Needles needles;

  /** With {@code isLink}, a fact is left to the search for links. */
  ProfileIndex(List<Fact> facts, Predicate<Fact> isLink) {
    Set<String> anchors = new HashSet<>();
    Map<Term, List<SubjectRef>> owners = new HashMap<>();
    for (Fact fact : facts) {
      switch (fact.kind()) {
        case NAME -> Phrases.spellings(fact.value()).forEach(name -> addName(fact, name, anchors));
        case STREET ->
            Phrases.spellings(fact.value())
                .forEach(
                    street -> {
                      add(fact, Phrases.ofStreet(street), Trace.Weight.WITH_NAME);
                      add(fact, Phrases.ofStreetAlone(street), Trace.Weight.WITH_NAME, true);
                    });
        case BIRTH_DATE -> {
          add(fact, Phrases.ofDate(fact.value()), Trace.Weight.WITH_NAME);
          add(fact, Phrases.ofDateLoosely(fact.value()), Trace.Weight.WITH_NAME);
        }
        case ID ->
            add(
                fact,
                fact.isSure() ? Phrases.ofId(fact.type(), fact.value()) : List.of(),
                Trace.Weight.WITH_NAME);
        case DOCUMENT -> addDocument(fact);
        case EMAIL, PHONE -> {
          if (!isLink.test(fact)) {
            addContact(fact, owners);
          }
        }
      }
    }
    this.byContact = SubjectMatcher.of(owners);
    this.contactsInText =
        new Identifiers(
            contacts.isEmpty() ? List.of() : List.of(CONTACTS), IN_CLEAR, Optional.of(Set.of()));
    this.needles =
        new Needles(anchors, documents.keySet().stream().map(IdText::digits).collect(toSet()));
  }

  private static SubjectType.Link link(SubjectType.Match match) {
    SubjectType.ColumnName nowhere = new SubjectType.ColumnName("", new Location(Path.of(""), 1));
    return new SubjectType.Link(match.name(), List.of(nowhere), List.of(), match, false);
  }

  private void add(Fact fact, List<List<String>> phrases, Trace.Weight weight) {
    add(fact, phrases, weight, false);
  }

  private void add(Fact fact, List<List<String>> phrases, Trace.Weight weight, boolean mustFill) {
    for (List<String> words : phrases) {
      if (!words.isEmpty()) {
        byFirstWord
            .computeIfAbsent(words.get(0), first -> new LinkedHashSet<>())
            .add(new Phrase(words, fact, weight, mustFill));
      }
    }
  }

  private void addName(Fact fact, String name, Set<String> anchors) {
    List<TextWord> found = Phrases.in(TextWord.in(name));
    List<String> words = found.stream().map(TextWord::text).toList();
    if (words.size() < 2) {
      return;
    }
    nameWords.computeIfAbsent(fact.subject(), same -> new HashSet<>()).addAll(words);
    add(fact, Phrases.ofName(words), Trace.Weight.FULL_NAME);
    add(fact, List.of(words.subList(0, 1)), Trace.Weight.GIVEN_NAME);
    add(fact, List.of(words.subList(words.size() - 1, words.size())), Trace.Weight.FAMILY_NAME);
    // As they are written: May and Lane have short forms too.
    List<String> ends =
        TextWord.in(name).stream()
            .filter(
                word ->
                    word.from() == found.get(0).from()
                        || word.from() == found.get(found.size() - 1).from())
            .map(TextWord::text)
            .toList();
    Stream.of(
            Collections.max(Lists.reverse(ends), Comparator.comparingInt(String::length)),
            String.join("", ends))
        .filter(word -> word.matches("[a-z]{2,}"))
        .forEach(anchors::add);
  }

  private void addDocument(Fact fact) {
    String compact = TextWord.in(fact.value()).stream().map(TextWord::text).collect(joining());
    int digits = IdText.digits(compact).length();
    if (digits >= FEWEST_DIGITS
        && compact.length() >= SHORTEST_DOCUMENT
        && compact.length() <= LONGEST_DOCUMENT) {
      // So few digits alone could be an order's number.
      if (digits == compact.length() && digits < SHORTEST_NUMBER) {
        add(fact, List.of(Phrases.of(fact.value())), Trace.Weight.WITH_NAME);
      } else {
        documents.computeIfAbsent(compact, same -> new HashSet<>()).add(fact);
      }
    }
  }

  private void addContact(Fact fact, Map<Term, List<SubjectRef>> owners) {
    SubjectType.Link link = CONTACTS.link(fact.kind().name()).orElseThrow();
    for (String key : IdentifierForms.wantedKeys(link, fact.value())) {
      owners
          .computeIfAbsent(new Term("", link.name(), key), same -> new ArrayList<>())
          .add(new SubjectRef(contacts.size()));
    }
    contacts.add(fact);
  }

  /** False only if the text has no name, document or contact. The rest counts only with a name. */
  boolean mayOccurIn(byte[] text, int start, int length) {
    if (!contactsInText.find(text, start, length, null, byContact).isEmpty()) {
      return true;
    }
    if (nameWords.isEmpty() && documents.isEmpty()) {
      return false;
    }
    Unescaped plain = Unescaped.of(text, start, length);
    return plain == null
        ? hasNeedle(text, start, length)
        : hasNeedle(plain.bytes(), 0, plain.bytes().length);
  }

  private boolean hasNeedle(byte[] text, int start, int length) {
    if (!Ascii.isAscii(text, start, length) || needles.mayBeIn(text, start, start + length)) {
      List<Trace> traces = new ArrayList<>();
      inWords(new String(text, start, length, UTF_8), at -> at, (fact, trace) -> traces.add(trace));
      return traces.stream()
          .anyMatch(
              trace ->
                  trace.isPartOfAName() ? trace.fills() : trace.weight() != Trace.Weight.WITH_NAME);
    }
    return false;
  }

  void find(byte[] text, BiConsumer<Fact, Trace> out) {
    for (Identifiers.Hit hit : contactsInText.find(text, 0, text.length, null, byContact)) {
      for (SubjectRef place : hit.owners()) {
        Fact fact = contacts.get((int) place.bits());
        out.accept(
            fact, trace(fact, Trace.Weight.UNLESS_SHARED, hit.from(), hit.to(), hit.fills(text)));
      }
    }
    Unescaped plain = Unescaped.of(text, 0, text.length);
    inWords(
        new String(plain == null ? text : plain.bytes(), UTF_8),
        plain == null ? at -> at : at -> plain.origin(Math.min(at, plain.bytes().length)),
        out);
  }

  private void inWords(String text, IntUnaryOperator origin, BiConsumer<Fact, Trace> out) {
    byte[] bytes = text.getBytes(UTF_8);
    List<TextWord> all = TextWord.in(text);
    List<TextWord> words = Phrases.in(all);
    List<String> texts = Lists.transform(words, TextWord::text);
    for (int first = 0; first < words.size(); first++) {
      for (Phrase phrase : byFirstWord.getOrDefault(texts.get(first), Set.of())) {
        int end = first + phrase.words().size();
        // May is spelt as 5 here, but no number is half a name.
        boolean isNumber =
            phrase.fact().kind() == Fact.Kind.NAME
                && phrase.words().size() == 1
                && Character.isDigit(bytes[words.get(first).from()]);
        if (!isNumber
            && end <= words.size()
            && (!phrase.mustFill() || end - first == words.size())
            && phrase.words().equals(texts.subList(first, end))) {
          Fact fact = phrase.fact();
          boolean fills =
              fact.kind() == Fact.Kind.NAME
                  ? nameWords.getOrDefault(fact.subject(), Set.of()).containsAll(texts)
                      || isQuoted(bytes, words.get(first).from(), words.get(end - 1).to())
                  : end - first == words.size();
          out.accept(
              fact,
              trace(
                  fact,
                  phrase.weight(),
                  origin.applyAsInt(words.get(first).from()),
                  origin.applyAsInt(words.get(end - 1).to()),
                  fills));
        }
      }
    }
    for (int first = 0; !documents.isEmpty() && first < all.size(); first++) {
      String compact = "";
      for (int last = first;
          last < all.size()
              && compact.length() < LONGEST_DOCUMENT
              && isOfOneNumber(all, first, last);
          last++) {
        compact += all.get(last).text();
        for (Fact fact : documents.getOrDefault(compact, Set.of())) {
          if (isApart(all, first) && isApart(all, last + 1)) {
            out.accept(
                fact,
                trace(
                    fact,
                    Trace.Weight.ALONE,
                    origin.applyAsInt(all.get(first).from()),
                    origin.applyAsInt(all.get(last).to()),
                    last - first + 1 == all.size()));
          }
        }
      }
    }
  }

  private static boolean isQuoted(byte[] text, int from, int to) {
    return from > 0 && to < text.length && text[from - 1] == '"' && text[to] == '"';
  }

  /** A number's groups have at most one sign between them. */
  private static boolean isOfOneNumber(List<TextWord> words, int first, int last) {
    return last == first || words.get(last).from() - words.get(last - 1).to() <= 1;
  }

  /** Digits that run on into letters, as in a digest, are no number of their own. */
  private static boolean isApart(List<TextWord> words, int next) {
    return next == 0 || next == words.size() || words.get(next).from() > words.get(next - 1).to();
  }

  private static Trace trace(Fact fact, Trace.Weight weight, int from, int to, boolean fills) {
    return new Trace(from, to, fact.subject(), fact.kind(), weight, fact.value().hashCode(), fills);
  }
}
