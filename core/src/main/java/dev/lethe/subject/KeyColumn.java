package dev.lethe.subject;

import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column by which a table knows a subject: its id or, with {@code link}, another value. */
public record KeyColumn(SubjectType type, SubjectType.@Nullable Link link, Field field) {
  public boolean isId() {
    return link == null;
  }

  /** Whether each subject type among these columns has an id, and no id has to be decrypted. */
  public static boolean idsDecide(List<KeyColumn> columns) {
    List<KeyColumn> ids = columns.stream().filter(KeyColumn::isId).toList();
    return ids.stream().noneMatch(id -> id.field.isMaskedBy(Masking.Strategy.ENCRYPT))
        && columns.stream()
            .allMatch(column -> ids.stream().anyMatch(id -> id.type.equals(column.type)));
  }

  /** Whether numbers are compared by their hashes here, which tell spellings apart. */
  public boolean isHashedPhone(Deployment deployment) {
    return link != null
        && link.match() == SubjectType.Match.PHONE
        && (field.isMaskedBy(Masking.Strategy.HASH)
            || deployment.origin(link).field().isMaskedBy(Masking.Strategy.HASH));
  }

  /** The link's name, or nothing for the id. */
  public String kind() {
    return link == null ? "" : link.name();
  }

  /** How a person is found here, for people to read. */
  public String describe() {
    return field.path() + " (" + route() + ")";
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
