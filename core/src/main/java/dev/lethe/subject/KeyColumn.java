package dev.lethe.subject;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A column by which a table knows a subject: its id or, with {@code link}, another value.
 *
 * @param parts all columns of its key, each of which is a key column too. One alone names nobody
 */
public record KeyColumn(
    SubjectType type, SubjectType.@Nullable Link link, Field field, List<Field> parts) {
  public KeyColumn(SubjectType type, SubjectType.@Nullable Link link, Field field) {
    this(type, link, field, List.of(field));
  }

  /** One for each part of a key. */
  static List<KeyColumn> of(SubjectType type, SubjectType.@Nullable Link link, List<Field> parts) {
    return parts.stream().map(part -> new KeyColumn(type, link, part, parts)).toList();
  }

  /** Whether its key's value is put together, from several cells or from words. */
  public boolean isJoined() {
    return parts.size() > 1 || isWords();
  }

  public boolean isWords() {
    return link != null && link.match() == SubjectType.Match.WORDS;
  }

  /** The last part stands for its key. */
  public boolean isLast() {
    return parts.size() == 1 || field.equals(Iterables.getLast(parts));
  }

  /** False for a part that many people have, such as the tenant before a user's id. */
  public boolean tellsPeopleApart() {
    return isLast() || isWords();
  }

  /** What its whole key holds in a row, as {@link IdentifierForms#inCell} takes it. */
  public @Nullable Object wholeIn(Function<Field, @Nullable Object> cell) {
    return parts.size() == 1
        ? cell.apply(field)
        : new KeyParts(parts.stream().<@Nullable Object>map(cell).toList());
  }

  /** The same for a table's rows, whose names are in lower case. */
  public Function<Map<String, @Nullable Object>, @Nullable Object> reader() {
    List<FieldPath> paths = parts.stream().map(part -> part.steps().folded()).toList();
    return parts.size() == 1
        ? paths.get(0)::valueIn
        : row ->
            new KeyParts(paths.stream().<@Nullable Object>map(path -> path.valueIn(row)).toList());
  }

  /** The top-level columns that its key lies in. */
  public List<String> topColumns() {
    return parts.stream().map(part -> part.steps().first()).toList();
  }

  public boolean isId() {
    return link == null;
  }

  /**
   * Whether each subject type among these columns has an id, and no id has to be decrypted or
   * joined.
   */
  public static boolean idsDecide(List<KeyColumn> columns) {
    List<KeyColumn> ids = columns.stream().filter(KeyColumn::isId).toList();
    return ids.stream()
            .noneMatch(id -> id.isJoined() || id.field.isMaskedBy(Masking.Strategy.ENCRYPT))
        && columns.stream()
            .allMatch(column -> ids.stream().anyMatch(id -> id.type.equals(column.type)));
  }

  /** Whether numbers are compared by their hashes here, which tell spellings apart. */
  public boolean isHashedPhone(Deployment deployment) {
    return link != null
        && link.match() == SubjectType.Match.PHONE
        && (field.isMaskedBy(Masking.Strategy.HASH) || deployment.isLearntHashed(link));
  }

  /** The link's name, or nothing for the id. */
  public String kind() {
    return link == null ? "" : link.name();
  }

  /** How a person is found here, for people to read. */
  public String describe() {
    return path() + " (" + route() + ")";
  }

  /** Its whole key, as the settings spell it. */
  public String path() {
    return parts.stream().map(Field::path).collect(joining(KeyParts.BETWEEN));
  }

  /** Such as "hashed id" or "email link". */
  public String route() {
    String form =
        field.isMaskedBy(Masking.Strategy.HASH)
            ? "hashed "
            : field.isMaskedBy(Masking.Strategy.ENCRYPT) ? "encrypted " : "";
    return form + (isId() ? "id" : kind() + " link");
  }

  /** Why no value can be looked for here, if that is so. */
  public Optional<String> obstacle() {
    return parts.stream().flatMap(part -> obstacle(part).stream()).findFirst();
  }

  private static Optional<String> obstacle(Field field) {
    String column = "The column " + field.path();
    if (field.steps().isRepeated() || !field.stored().type().children().isEmpty()) {
      return Optional.of(column + " holds several values in a row, which Lethe cannot search.");
    }
    return field
        .masking()
        .filter(masking -> !masking.isSearchable())
        .map(masking -> Words.of(masking.strategy()))
        .map(
            way ->
                column
                    + " is masked by "
                    + way
                    + ", so nobody can be found by it. Hash it instead.");
  }
}
