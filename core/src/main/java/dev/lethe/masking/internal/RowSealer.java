package dev.lethe.masking.internal;

import dev.lethe.contract.Field;

/** Encrypts the {@link Unsealed} values of one record, whose ids have been read. */
public interface RowSealer {
  String seal(Field field, Unsealed value);
}
