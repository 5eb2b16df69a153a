package dev.lethe.journal;

import dev.lethe.fault.Refusal;

/** Another eraser has taken over, so this one must commit nothing more. */
public final class Deposed extends Interruption {
  Deposed() {
    super("Another eraser has taken over.");
  }
}
