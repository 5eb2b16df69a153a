package dev.lethe.sink;

/** A masked record that has not been decoded. It never prints. */
@SuppressWarnings("ArrayRecordComponent")
record Packed(byte[] value, int partition, long offset, boolean deleted) {
  @Override
  public String toString() {
    return "Packed[hidden]";
  }
}
