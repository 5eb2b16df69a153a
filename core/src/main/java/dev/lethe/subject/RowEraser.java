package dev.lethe.subject;

import dev.lethe.contract.Contract;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.FieldType;
import dev.lethe.keys.Hmac;
import dev.lethe.masking.RecordShaper;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out a verdict on a row that has not been written yet. */
public final class RowEraser {
  private final Contract contract;

  public RowEraser(Contract contract) {
    this.contract = contract;
  }

  /** The row without the person, or nothing where the strategy deletes it. */
  public Optional<Map<String, @Nullable Object>> erase(
      Map<String, @Nullable Object> row, Verdict verdict) {
    if (verdict.delete()) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> erased = new LinkedHashMap<>(row);
    verdict.erase().forEach(field -> replace(erased, field, replacement(field)));
    verdict.unlink().keySet().forEach(field -> replace(erased, field, standIn(field)));
    return Optional.of(erased);
  }

  private static void replace(
      Map<String, @Nullable Object> row, Field field, @Nullable Object replacement) {
    FieldPath path = field.steps();
    Function<Object, @Nullable Object> replace =
        old -> old instanceof String && StandIns.isErased(old) ? old : replacement;
    row.put(path.first(), path.rest().replaceIn(row.get(path.first()), replace));
  }

  private @Nullable Object replacement(Field field) {
    boolean isText = field.stored().type() == FieldType.Primitive.STRING;
    if (isText && contract.erasure() == ErasureStrategy.REDACT && !contract.isPrimaryKey(field)) {
      return RecordShaper.REDACTED;
    }
    boolean hashed = isText && contract.erasure() == ErasureStrategy.HASH;
    return hashed || contract.forbidsNull(field) ? standIn(field) : null;
  }

  private static @Nullable Object standIn(Field field) {
    return StandIns.of(field.stored().type(), Hmac.randomSecret());
  }
}
