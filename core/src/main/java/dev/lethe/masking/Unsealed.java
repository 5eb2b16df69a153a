package dev.lethe.masking;

/**
 * A value that waits in a row for its people's keys. No encoder takes it, so a row that skips that
 * step fails, and leaks nothing. It never prints.
 */
public record Unsealed(String text) {
  @Override
  public String toString() {
    return "Unsealed[hidden]";
  }
}
