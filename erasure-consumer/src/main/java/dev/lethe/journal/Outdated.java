package dev.lethe.journal;

/** What the work was decided on has changed, so it starts again from the ledger. */
public final class Outdated extends Interruption {
  public Outdated() {
    super("The work must be decided again");
  }
}
