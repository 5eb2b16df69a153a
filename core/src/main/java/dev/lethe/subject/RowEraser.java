package dev.lethe.subject;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.digest.Hmac;
import dev.lethe.masking.RecordShaper;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out a verdict on one row. */
public final class RowEraser {
  private final Contract contract;
  private final Function<Object, byte[]> bitsOfValue;
  private final Function<SubjectRef, byte[]> bitsOfSubject;

  /** For rows that have not been written yet: every stand-in is new. */
  public RowEraser(Contract contract) {
    this(contract, value -> Hmac.randomSecret(), subject -> Hmac.randomSecret());
  }

  /** With the 32 bytes from which the stand-in of a value, and of an unlinked id, is made. */
  public RowEraser(
      Contract contract,
      Function<Object, byte[]> bitsOfValue,
      Function<SubjectRef, byte[]> bitsOfSubject) {
    this.contract = contract;
    this.bitsOfValue = bitsOfValue;
    this.bitsOfSubject = bitsOfSubject;
  }

  /** The row without the person, or nothing where the strategy deletes it. */
  public Optional<Map<String, @Nullable Object>> erase(
      Map<String, @Nullable Object> row, Verdict verdict) {
    if (verdict.delete()) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> erased = new LinkedHashMap<>(row);
    verdict.erase().forEach(field -> replace(erased, field, old -> replacement(field, old)));
    for (Map.Entry<Field, SubjectRef> id : verdict.unlink().entrySet()) {
      FieldType type = id.getKey().stored().type();
      replace(erased, id.getKey(), old -> StandIns.of(type, bitsOfSubject.apply(id.getValue())));
    }
    verdict.newText().forEach((field, text) -> replace(erased, field, old -> text));
    return Optional.of(erased);
  }

  private static void replace(
      Map<String, @Nullable Object> row,
      Field field,
      Function<Object, @Nullable Object> replacement) {
    FieldPath path = field.steps();
    Function<Object, @Nullable Object> unlessErased =
        old -> old instanceof String && StandIns.isErased(old) ? old : replacement.apply(old);
    row.put(path.first(), path.rest().replaceIn(row.get(path.first()), unlessErased));
  }

  private @Nullable Object replacement(Field field, Object old) {
    boolean isText = field.stored().type() == FieldType.Primitive.STRING;
    return switch (ErasedForm.of(
        contract, field, isText, ErasedForm.ANY_LENGTH, contract.forbidsNull(field))) {
      case NULL -> null;
      case REDACTED -> RecordShaper.REDACTED;
      case STAND_IN -> StandIns.of(field.stored().type(), bitsOfValue.apply(old));
    };
  }
}
