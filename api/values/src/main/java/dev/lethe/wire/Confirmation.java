package dev.lethe.wire;

/** What a request must say before it may change anything. */
public final class Confirmation {
  public static final String ERASE = "ERASE";

  private Confirmation() {}
}
