package dev.lethe.engine;

import static dev.lethe.fixture.Setups.contract;

import com.google.common.collect.ObjectArrays;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.table.Column;
import dev.lethe.table.ColumnType;
import dev.lethe.table.MemoryTable;
import dev.lethe.table.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A shop in memory, whose customer 1 is Maria Lindqvist. Erik shares her home and her phone. */
abstract class MariasLake extends MemoryDeployment {
  static final String CUSTOMERS =
      contract(
          "customers",
          "name: customer_id, type: long",
          "name: first_name, type: string, pii: true",
          "name: last_name, type: string, pii: true",
          EMAIL,
          "name: phone, type: string, pii: true",
          "name: street, type: string, pii: true",
          "name: dob, type: string, pii: true",
          "name: passport, type: string, pii: true");

  /** {@code more} is further settings of the subject type. */
  static String customer(String more) {
    return "subjects: {customer: {id: [customer_id], links: {email: {from: customers.email,"
        + " columns: [email], match: email}}"
        + more
        + "}}\n";
  }

  void openShop(String more, String... contracts) {
    configure(customer(more), ObjectArrays.concat(CUSTOMERS, contracts));
    write(
        "customers",
        "{'customer_id':1,'first_name':'Maria','last_name':'Lindqvist','email':'maria@mail.example','phone':'+1"
            + " 415 555 0132','street':'14 Alder Road','dob':'1984-03-14','passport':'X4412907K'}",
        "{'customer_id':2,'first_name':'Erik','last_name':'Lindqvist','email':'erik@mail.example','phone':'+1"
            + " 415 555 0132','street':'14 Alder Road','dob':'1981-07-02'}",
        "{'customer_id':3,'first_name':'Maria','last_name':'Lindqvist','email':'other@mail.example','street':'9"
            + " Birch Lane'}");
  }

  /** Appends to a table with no contract. A new one gets the first row's columns. */
  MemoryTable scratch(String name, String... rows) {
    MemoryTable table = lake.tables().table(deployment.settings().lake().resolve(name));
    List<Map<String, Object>> values = Stream.of(rows).map(Setups::json).toList();
    if (!table.hasTraces()) {
      List<Column> columns = new ArrayList<>();
      values
          .get(0)
          .forEach(
              (column, value) ->
                  columns.add(
                      new Column(
                          column,
                          value instanceof Long ? ColumnType.Simple.LONG : ColumnType.Simple.STRING,
                          true)));
      table.create(new Schema(columns));
    }
    return table.append(values);
  }

  /** A table with no contract and one column of text. */
  MemoryTable texts(String name, String... texts) {
    return scratch(name, "{'body':''}")
        .append(Stream.of(texts).map(text -> Map.of("body", text)).toList());
  }

  String eraseMaria() {
    return send("'subject_type':'customer'", "1");
  }

  String planMaria() {
    return send("'subject_type':'customer','dry_run':true", "1");
  }

  /** The places of a request's findings, after the eraser's next turn. */
  List<String> findings(String request) {
    return after(Duration.ofHours(1), request).outcome().notCovered().stream()
        .filter(gap -> gap.kind().equals("found_undeclared"))
        .map(Outcome.Gap::name)
        .toList();
  }
}
