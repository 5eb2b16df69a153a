package dev.lethe.evidence;

import dev.lethe.json.Json;
import dev.lethe.ledger.Ledger;
import dev.lethe.settings.Settings;
import dev.lethe.store.RowLog;
import dev.lethe.wire.SignedText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * An export has a line for each entry: its signed fields, with {@code hash} and {@code signature}.
 */
public final class Export {
  private Export() {}

  /** The ledger as it is stored. A damaged entry is exported as it is, for verification to name. */
  public static List<String> lines(Settings settings) {
    List<String> lines = new ArrayList<>();
    eachLine(settings, lines::add);
    return lines;
  }

  /** The same lines, one at a time. */
  public static void eachLine(Settings settings, Consumer<String> action) {
    Ledger.eachStored(settings, row -> action.accept(line(row)));
  }

  static String line(RowLog.Row row) {
    String seal =
        Json.write(
            Json.object()
                .put(SignedText.HASH, row.hash())
                .put(SignedText.SIGNATURE, row.signature()));
    return row.entry().replaceAll("[\\r\\n]", " ").replaceFirst("}$", "") + "," + seal.substring(1);
  }
}
