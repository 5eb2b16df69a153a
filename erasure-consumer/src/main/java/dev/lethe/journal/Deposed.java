package dev.lethe.journal;

/** Another eraser has taken over, so this one must commit nothing more. */
public final class Deposed extends Interruption {
  Deposed() {
    super("Another eraser has taken over.");
  }
}
