package dev.lethe.record;

import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields of a flat record where they lie, as if it were an Avro record of some schema.
 */
public interface FlatLayout {
  Schema asAvro();

  /** Null for a record of which it is not sure. That one is decoded. */
  @Nullable AvroCells read(byte[] value);
}
