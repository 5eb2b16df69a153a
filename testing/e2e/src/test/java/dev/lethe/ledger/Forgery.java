package dev.lethe.ledger;

import dev.lethe.delta.Append;
import dev.lethe.delta.LakeTable;
import dev.lethe.digest.Hmac;
import dev.lethe.store.RowLog;
import dev.lethe.subject.Deployment;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** What someone who can write to the lake, and has no key, can do to a ledger. */
public final class Forgery {
  private Forgery() {}

  /** Edits the entries, and makes every hash fit again. */
  public static void edit(Deployment deployment, UnaryOperator<String> change) {
    List<Map<String, Object>> rows = new ArrayList<>();
    String previous = Entry.START;
    List<RowLog.Row> stored = new ArrayList<>();
    Ledger.eachStored(deployment.settings(), stored::add);
    for (RowLog.Row row : stored) {
      String entry =
          change
              .apply(row.entry())
              .replaceFirst("\"previous\":\"\\w+\"", "\"previous\":\"" + previous + "\"");
      previous = Hmac.sha256(entry);
      rows.add(
          Map.of(
              "sequence",
              row.sequence(),
              "entry",
              entry,
              "hash",
              previous,
              "signature",
              row.signature()));
    }
    LakeTable table = new LakeTable(Ledger.home(deployment.settings()).resolve("ledger"));
    StructType schema = table.require().getSchema();
    table.store().destroy(table.log());
    table = new LakeTable(table.folder());
    table.create(schema, List.of(), Map.of());
    new Append(table, table.require(), rows, List.of("sequence")).commit(Map.of());
  }
}
