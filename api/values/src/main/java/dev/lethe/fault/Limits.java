package dev.lethe.fault;

/** The sizes past which input is refused. */
public final class Limits {
  public static final int CONTRACT_BYTES = 8 << 20;
  public static final int RECORD_BYTES = 16 << 20;
  public static final int DEPTH = 64;
  public static final int IDS_PER_REQUEST = 10_000;
  public static final int ID_LENGTH = 1024;

  /** Values in one record. A few bytes of Avro can claim billions of nulls. */
  public static final int VALUES_PER_RECORD = 1 << 21;

  /** Fields in one Data Contract Specification file, once its references are followed. */
  public static final int IMPORTED_FIELDS = 100_000;

  /** Links on the way from an id to a table. */
  public static final int LINK_CHAIN = 8;

  /** One file of a copy, once it is decompressed. */
  public static final long COPY_FILE_BYTES = 8L << 30;

  private Limits() {}
}
