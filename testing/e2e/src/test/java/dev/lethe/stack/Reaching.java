package dev.lethe.stack;

import dev.lethe.cli.Run;
import dev.lethe.delta.Append;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fixture.Setups;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A deployment whose riders have an email address, and whose tables pass for another program's. */
abstract class Reaching extends Scenario {
  static final String EMAIL = "name: email, type: string, pii: true";
  static final String BY_EMAIL = "email: {from: riders.email, columns: [email], match: email}";
  static final String WITH_EMAIL = Setups.contract("riders", ID, EMAIL);
  static final String ANN_AND_BOB =
      "{'rider_id':'A','email':'ann@example.com'}~{'rider_id':'B','email':'bob@example.com'}";

  static String rider(String links, String more) {
    return "subjects: {rider: {id: [rider_id], links: {" + links + "}" + more + "}}\n";
  }

  /** Appends JSON rows, with single quotes and a ~ between them. */
  void write(String table, String rows) {
    TableDefinition definition =
        new TableDefinition(lake.deployment(), lake.deployment().table(table));
    definition.createIfMissing();
    new Append(
            definition.table(),
            definition.table().require(),
            Stream.of(rows.split("~")).map(Setups::json).toList(),
            List.of())
        .commit(Map.of());
  }

  Run erase(String flags) {
    return lake.lethe(
        ("erase --subject rider --json --case DSR --confirm ERASE " + flags).split(" "));
  }
}
