package dev.lethe.delta.spark;

import dev.lethe.table.Variants;
import java.time.ZoneOffset;
import org.apache.spark.types.variant.Variant;

/** Decodes Delta's variant type with Spark's small library for it, which needs no session. */
public final class SparkVariants implements Variants {
  @Override
  public String json(byte[] value, byte[] metadata) {
    return new Variant(value, metadata).toJson(ZoneOffset.UTC);
  }
}
