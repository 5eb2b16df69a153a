package dev.lethe.masking;

import dev.lethe.contract.Field;
import org.jspecify.annotations.Nullable;

/** Encrypts the {@link Unsealed} values of one record, whose ids have been read. */
public interface RowSealer {
  String seal(Field field, Unsealed value);

  /** What an id was masked to when it was read, so that it is not hashed twice. Otherwise null. */
  @Nullable Object storedId(Field field);
}
