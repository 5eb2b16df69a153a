package dev.lethe.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.lethe.draft.Draft;
import dev.lethe.scan.Scanner;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A draft keeps apart what only looks alike. */
class DraftTest extends MariasLake {
  private void people(String table, String id, String... names) {
    scratch(
        table,
        IntStream.range(0, names.length)
            .mapToObj(
                row ->
                    "{'%s':%d,'full_name':'%s','email':'%s@mail.example'}"
                        .formatted(id, row + 1, names[row], names[row].replace(' ', '.')))
            .toArray(String[]::new));
  }

  /** For each subject type, the id columns that a draft of the lake gives it. */
  private Map<String, List<String>> draftedIds() {
    Place root = deployment.settings().lake();
    Path draft = folder.resolve("draft");
    new Draft(new Scanner(clock).tables(root, null, false, progress -> {}), root)
        .write(draft, null);
    Deployment drafted = Deployment.load(draft.resolve("lethe.yaml"));
    return Maps.transformValues(
        drafted.settings().subjects(),
        type ->
            drafted.tables().stream()
                .filter(table -> table.keyColumns(type).stream().anyMatch(KeyColumn::isId))
                .map(table -> root.wayTo(drafted.folder(table.contract())))
                .sorted()
                .toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"customer_id", "id", "card_no"})
  void twoSystemsThatCountFromOneGetATypeEach(String tillsKey) {
    configure("", CUSTOMERS);
    people("webshop/customers", "customer_id", "Maria Lindqvist", "John Smith", "Olga Ivanova");
    people("pos/customers", tillsKey, "Helen Okafor", "Hans Weber", "Anna Rossi");
    people("webshop/dim_customer", "customer_id", "Maria Berg", "John Smith", "Olga Ivanova");
    scratch("webshop/orders", "{'order_id':1,'customer_id':1,'last_ip':'203.0.113.77'}");
    scratch(
        "pos/receipts",
        "{'receipt_id':1,'%s':1}".formatted(tillsKey.replaceFirst("^id$", "pos_customer_id")));

    assertThat(draftedIds().values())
        .contains(
            List.of("pos/customers", "pos/receipts"),
            List.of("webshop/customers", "webshop/dim_customer", "webshop/orders"));
  }

  @Test
  void rawEventsAreNoPeople() {
    openShop("");
    scratch("events", "{'offset':0,'payload':'{}'}")
        .append(List.of(Map.of("offset", 1L, "payload", "{\"full_name\":\"John Smith\"}")));

    assertThat(draftedIds()).containsOnlyKeys("customer");
  }

  @Test
  void tableWithOtherPeopleUnderTheSameIdsIsNotReachedByThemInAnyWay() {
    configure("", CUSTOMERS);
    people("clients", "client_id", "Maria Lindqvist", "John Smith", "Olga Ivanova");
    people("pos/cardholders", "client_id", "Helen Okafor", "Hans Weber", "Maria Lindqvist");
    scratch("pos/receipts", "{'receipt_id':1,'client_id':1,'last_ip':'203.0.113.77'}");

    assertThat(draftedIds()).containsEntry("client", List.of("clients"));
    assertThat(folder.resolve("draft/lethe.yaml"))
        .content()
        .doesNotContain("from: clients.client_id");
  }
}
