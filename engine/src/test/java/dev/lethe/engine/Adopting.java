package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.adopt.Adopter;
import dev.lethe.adopt.Adoption;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Status;
import dev.lethe.table.Connectors;
import dev.lethe.table.Schemas;
import dev.lethe.yaml.YamlText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Maria's shop, whose findings are adopted. */
abstract class Adopting extends MariasLake {
  static final String CUSTOMER_ID = "name: customer_id, type: long";

  Adoption preview(String request) {
    return new Adopter(deployment, ledger.book(), broker.index(), clock).preview(request(request));
  }

  /** Erases Maria, which must leave findings, and shows their adoption. */
  Adoption preview() {
    return preview(reach(eraseMaria(), Status.INCOMPLETE).id());
  }

  void apply(String request, Adoption adoption) {
    adoption.write(folder.resolve("lethe.yaml"), () -> append(adoption.entry(request, null)));
    configure(YamlText.read(folder.resolve("lethe.yaml")).text());
    assertThat(deployment.digest()).isEqualTo(adoption.contractsDigest());
  }

  /** Erases Maria, and adopts her findings, after which the request must be applied. */
  Adoption adopt() {
    String id = reach(eraseMaria(), Status.INCOMPLETE).id();
    Adoption adoption = preview(id);
    assertThat(adoption.left()).isEmpty();
    apply(id, adoption);
    reach(id, Status.APPLIED);
    return adoption;
  }

  List<String> cells(String table, String... columns) {
    List<String> rows = new ArrayList<>();
    Connectors.open(deployment.settings().lake().resolve(table))
        .require()
        .forEachRow(
            List.of(columns),
            row ->
                rows.add(
                    Stream.of(columns)
                        .map(name -> String.valueOf(row.get(name)).replace('"', '\''))
                        .collect(joining("|"))));
    return rows;
  }

  void payloads(String table, String... json) {
    texts(table, Stream.of(json).map(text -> text.replace('\'', '"')).toArray(String[]::new));
  }

  /** A table that has more columns than its contract. */
  void grown(String table, String... fields) {
    table(table)
        .create(
            Schemas.of(
                Setups.deployment(folder.resolve("wider"), "", contract(table, fields))
                    .table(table)
                    .contract()));
  }
}
