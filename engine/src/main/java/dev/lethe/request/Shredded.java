package dev.lethe.request;

import dev.lethe.ledger.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far the destruction of a request's person keys has come. */
public record Shredded(Event.KeysDeleted deleted, boolean rolled) {
  private static final String DELETED = "The person keys are deleted. ";
  private static final String SHREDDED = "The person keys are shredded. ";

  public static boolean isNote(String note) {
    return note.startsWith(DELETED) || note.startsWith(SHREDDED);
  }

  public String note() {
    return rolled
        ? SHREDDED
            + "What was encrypted under them opens in no copy"
            + (deleted.columns().isEmpty() ? "" : " of " + String.join(", ", deleted.columns()))
            + ". That does not cover hashed or clear columns, or values under the shared key, such"
            + " as older rows that were not remasked."
        : DELETED
            + "Old copies of their store still have them, until the roll that comes with the"
            + " purge.";
  }

  /** Null until the roll. */
  public @Nullable List<String> columns() {
    return rolled ? deleted.columns() : null;
  }
}
