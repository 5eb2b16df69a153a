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

  private Limits() {}
}
