package dev.lethe.table;

/** Decodes values of the type {@link ColumnType.Simple#VARIANT}. A connector offers it. */
public interface Variants {
  String json(byte[] value, byte[] metadata);
}
