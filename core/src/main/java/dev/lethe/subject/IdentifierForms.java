package dev.lethe.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Joiner;
import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.id.IdText;
import dev.lethe.keys.Encryption;
import dev.lethe.keys.Keys;
import dev.lethe.masking.CanonicalText;
import dev.lethe.record.Values;
import dev.lethe.settings.SubjectType;
import dev.lethe.settings.SubjectType.Link;
import dev.lethe.text.Ascii;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns ids and links into every form that tables store, and stored values into look-ups. */
public final class IdentifierForms {
  private final @Nullable Keys keys;
  private final Optional<String> salt;
  private final Set<String> hashesOfNothing;
  private final byte[][] placeholders;
  private final Set<String> linksLearntHashed;
  private final Set<String> typesWithHashedIds;

  /** The same terms for a host that gets no key and no salt. They refuse a value that needs one. */
  public record Keyless(Set<String> hashesOfNothing, Set<String> linksLearntHashed) {
    public IdentifierForms terms() {
      return new IdentifierForms(null, Optional.empty(), this, Set.of());
    }
  }

  public IdentifierForms(Deployment deployment) {
    this(
        deployment.keys(),
        deployment.settings().salt(),
        new Keyless(
            Stream.concat(
                    Stream.of(deployment.keys().token().hex(CanonicalText.of(""))),
                    deployment.settings().salt().map(Hmac::sha256).stream())
                .collect(toSet()),
            deployment.settings().subjects().values().stream()
                .flatMap(type -> type.links().stream())
                .filter(deployment::isLearntHashed)
                .map(Link::sources)
                .collect(toSet())),
        deployment.tables().stream()
            .flatMap(table -> table.keyColumns().stream())
            .filter(
                key ->
                    key.isId()
                        && (deployment.settings().salt().isPresent()
                            || key.field().isMaskedBy(Masking.Strategy.HASH)))
            .map(key -> key.type().name())
            .collect(toSet()));
  }

  private IdentifierForms(
      @Nullable Keys keys, Optional<String> salt, Keyless known, Set<String> typesWithHashedIds) {
    this.keys = keys;
    this.salt = salt;
    this.hashesOfNothing = known.hashesOfNothing();
    this.linksLearntHashed = known.linksLearntHashed();
    this.typesWithHashedIds = typesWithHashedIds;
    this.placeholders =
        Stream.concat(Stream.of(StandIns.PREFIX), hashesOfNothing.stream())
            .map(text -> text.getBytes(UTF_8))
            .toArray(byte[][]::new);
  }

  public Keyless keyless() {
    return new Keyless(hashesOfNothing, linksLearntHashed);
  }

  private Keys keys() {
    if (keys == null) {
      throw new Refusal("A value can be matched only with a key, and this host has none.");
    }
    return keys;
  }

  public static boolean isHash(@Nullable Object value) {
    if (!(value instanceof String text) || text.length() != 64) {
      return false;
    }
    // No branch for each digit: the stream asks this of every record, and hex digits are
    // unpredictable.
    int outside = 0;
    for (int i = 0; i < 64; i++) {
      char digit = text.charAt(i);
      outside |= ((digit - '0') | ('9' - digit)) & ((digit - 'a') | ('f' - digit));
    }
    return outside >= 0;
  }

  /**
   * True only for an id, in UTF-8 and not encrypted, that identifies somebody who is not wanted.
   * The row's links then decide nothing.
   */
  public boolean isNobodysId(byte[] text, int start, int length, SubjectMatcher wanted) {
    boolean isDigest = Ascii.isDigest(text, start, length);
    if (!isDigest && !typesWithHashedIds.isEmpty() && HashOnly.mayBeAmong(wanted)) {
      return false;
    }
    int kinds = isDigest ? 0 : Ascii.kinds(text, start, length);
    if (!CanonicalText.isPlain(kinds, text, start, length) || (kinds & Ascii.STAR) != 0) {
      return false;
    }
    for (byte[] prefix : placeholders) {
      if (length >= prefix.length
          && Arrays.equals(text, start, start + prefix.length, prefix, 0, prefix.length)) {
        return false;
      }
    }
    if (SearchForms.mayHaveAnother(text, start, length)) {
      byte[] plain = SearchForms.plain(new String(text, start, length, UTF_8)).getBytes(UTF_8);
      if (wanted.mayOwn(plain, 0, plain.length)) {
        return false;
      }
    }
    return !wanted.mayOwn(text, start, length);
  }

  public String token(Object value) {
    return keys().token().hex(CanonicalText.of(value));
  }

  /** The hash that another program would have written, if the settings give its salt. */
  public Optional<String> existingHash(String text) {
    return salt.map(prefix -> Hmac.sha256(prefix + text));
  }

  public Set<Term> ofId(SubjectType type, String id) {
    if (type.idParts() > 1) {
      return Set.of(new Term(type.name(), "", KeyParts.join(KeyParts.split(id))));
    }
    List<String> clear = SearchForms.of(id);
    // Each form is kept for ever, so those that only a hash hides are left out where there is none.
    Stream<String> spellings =
        Stream.concat(
            spellings(id, clear),
            typesWithHashedIds.contains(type.name())
                ? SearchForms.beforeHashing(id)
                : Stream.empty());
    return terms(type, "", Stream.concat(clear.stream(), spellings.flatMap(this::hashes)));
  }

  /** The terms of a link's value, as {@link #identifying} read it from its table. */
  public Set<Term> ofLink(SubjectType type, Link link, String value) {
    if (link.match() == SubjectType.Match.WORDS) {
      return terms(type, link.name(), clearKeys(link, value).stream());
    }
    if (link.isJoined()) {
      List<String> parts = KeyParts.split(value);
      return parts.size() == link.from().get(0).parts().size()
          ? Set.of(new Term(type.name(), link.name(), KeyParts.join(parts)))
          : Set.of();
    }
    if (isHash(value) && link.match() != SubjectType.Match.EXACT) {
      return terms(type, link.name(), Stream.of(value));
    }
    boolean phone = link.match() == SubjectType.Match.PHONE;
    List<String> clear = wantedKeys(link, value);
    if (clear.isEmpty()) {
      return Set.of();
    }
    Stream<String> spellings =
        phone
            ? Stream.concat(Stream.of(value, value.strip()), PhoneNumbers.spellings(value).stream())
            : spellings(value, clear);
    return terms(type, link.name(), Stream.concat(clear.stream(), spellings.flatMap(this::hashes)));
  }

  /** The texts that find a link's value wherever it stands in clear. */
  static List<String> wantedKeys(Link link, String value) {
    return link.match() == SubjectType.Match.PHONE
        ? PhoneNumbers.wantedKeys(IdText.forLedger(value))
        : clearKeys(link, value);
  }

  /** The value of a joined key as text; null if a part is missing, masked or erased. */
  private @Nullable String joined(KeyColumn key, @Nullable Object stored) {
    List<@Nullable Object> cells = KeyParts.cellsOf(stored);
    if (cells.size() != key.parts().size()) {
      return null;
    }
    List<Object> values = new ArrayList<>(cells.size());
    for (int i = 0; i < cells.size(); i++) {
      Object value = identifying(key.parts().get(i), cells.get(i));
      if (value == null || (value instanceof String text && text.contains("***"))) {
        return null;
      }
      values.add(key.isWords() ? String.join(" ", Phrases.of(Values.text(value))) : value);
    }
    if (!key.isWords()) {
      return KeyParts.join(values);
    }
    return values.contains("") ? null : Joiner.on(' ').join(values);
  }

  /** The value of a key, as a request would give it; null where it identifies nobody. */
  public @Nullable Object clear(KeyColumn key, @Nullable Object stored) {
    return key.isJoined() ? joined(key, stored) : identifying(key.field(), stored);
  }

  /**
   * The terms to look up for a stored value; none where it identifies nobody. A key of several
   * columns takes {@link KeyParts}.
   */
  public List<Term> inCell(KeyColumn column, @Nullable Object stored) {
    if (column.isJoined()) {
      String text = joined(column, stored);
      return text == null
          ? List.of()
          : List.of(new Term(column.type().name(), column.kind(), text));
    }
    Object value = identifying(column.field(), stored);
    if (value == null) {
      return List.of();
    }
    Link link = column.link();
    String type = column.type().name();
    if (isHash(value)) {
      return List.of(new Term(type, column.kind(), (String) value));
    }
    if (link == null) {
      List<String> forms = SearchForms.of(value);
      Term canonical = new Term(type, "", forms.get(0));
      return forms.size() == 1
          ? List.of(canonical)
          : List.of(canonical, new Term(type, "", forms.get(1)));
    }
    List<String> texts = new ArrayList<>(clearKeys(link, value));
    if (!texts.isEmpty() && linksLearntHashed.contains(link.sources())) {
      // Only a hash of the link is known, so this value is hashed to meet it.
      Stream<String> spellings =
          link.match() == SubjectType.Match.PHONE
              ? PhoneNumbers.spellings(Values.text(value)).stream()
              : List.copyOf(texts).stream();
      Stream.concat(Stream.of(Values.text(value)), spellings)
          .flatMap(this::hashes)
          .distinct()
          .forEach(texts::add);
    }
    return texts.stream().map(text -> new Term(type, link.name(), text)).toList();
  }

  /** The same, and the hashes of a clear id if one of these people is known by no more. */
  public List<Term> inCell(KeyColumn column, @Nullable Object stored, SubjectMatcher people) {
    return column.isId()
            && !typesWithHashedIds.isEmpty()
            && !isHash(stored)
            && HashOnly.mayBeAmong(people)
        ? inCopy(column, stored)
        : inCell(column, stored);
  }

  /** Whether an id may be the hash of one that some record has in clear. */
  public boolean mayBeHashOfId(SubjectType type, String id) {
    return isHash(id) && typesWithHashedIds.contains(type.name());
  }

  /**
   * The same in a copy, whose ids are in clear while a request may know its person only by a hash.
   */
  public List<Term> inCopy(KeyColumn column, @Nullable Object stored) {
    List<Term> found = inCell(column, stored);
    if (!column.isId()
        || !typesWithHashedIds.contains(column.type().name())
        || found.isEmpty()
        || isHash(found.get(0).text())) {
      return found;
    }
    return Stream.concat(
            found.stream(),
            found.stream()
                .flatMap(term -> hashes(term.text()))
                .map(hash -> new Term(column.type().name(), "", hash)))
        .toList();
  }

  /** A stored value, decrypted if need be; null for an empty value or a masked placeholder. */
  public @Nullable Object identifying(Field field, @Nullable Object stored) {
    if (stored == null || StandIns.isErased(stored)) {
      return null;
    }
    if (!(stored instanceof String text)) {
      return stored;
    }
    String clear = isEncrypted(field, text) ? keys().encryption().decrypt(text).orElse("") : text;
    boolean partlyMasked = field.isMaskedBy(Masking.Strategy.PARTIAL) && clear.contains("***");
    return isBlank(clear) || partlyMasked || hashesOfNothing.contains(clear) ? null : clear;
  }

  private static boolean isBlank(String text) {
    return text.isEmpty()
        || (!Character.isLetterOrDigit(text.charAt(0)) && IdText.visible(text).isEmpty());
  }

  /** Whether a stored value is a ciphertext that our key does not open. */
  public boolean isLocked(Field field, @Nullable Object stored) {
    return stored instanceof String text
        && isEncrypted(field, text)
        && keys().encryption().decrypt(text).isEmpty();
  }

  /** The same of any part of a key. */
  public boolean isLocked(KeyColumn key, @Nullable Object stored) {
    List<@Nullable Object> cells = KeyParts.cellsOf(stored);
    return IntStream.range(0, cells.size())
        .anyMatch(i -> isLocked(key.parts().get(i), cells.get(i)));
  }

  private static boolean isEncrypted(Field field, String text) {
    return field.isMaskedBy(Masking.Strategy.ENCRYPT) && text.startsWith(Encryption.MARK);
  }

  private static List<String> clearKeys(Link link, Object value) {
    List<String> forms = SearchForms.of(value);
    if (forms.get(0).contains("***")) {
      return List.of();
    }
    return switch (link.match()) {
      case EXACT -> forms;
      // One word, such as a given name, is too many people's.
      case WORDS ->
          Stream.of(Phrases.of(Values.text(value)))
              .filter(words -> words.size() > 1)
              .map(words -> String.join(" ", words))
              .toList();
      case EMAIL ->
          forms.stream()
              .filter(text -> text.indexOf('@') > 0)
              .map(text -> text.toLowerCase(Locale.ROOT))
              .toList();
      // The number as it is spelt comes first: released suppressions have those keys.
      case PHONE ->
          (value instanceof String spelt
                  ? Stream.of(spelt, IdText.forLedger(spelt)).distinct()
                  : forms.stream())
              .flatMap(text -> PhoneNumbers.keys(text).stream())
              .distinct()
              .toList();
    };
  }

  // Another program hashed the exact spelling, so each one that we can think of is tried.
  private static Stream<String> spellings(String given, List<String> forms) {
    Stream<String> capitals =
        forms.stream()
            .map(form -> form.toUpperCase(Locale.ROOT))
            .filter(upper -> forms.contains(CanonicalText.of(upper)));
    return Stream.of(Stream.of(given, given.strip()), forms.stream(), capitals)
        .flatMap(some -> some)
        .distinct();
  }

  private Stream<String> hashes(String text) {
    return Stream.concat(Stream.of(token(text)), existingHash(text).stream());
  }

  private static Set<Term> terms(SubjectType type, String kind, Stream<String> texts) {
    return texts.map(text -> new Term(type.name(), kind, text)).collect(toSet());
  }
}
