package dev.lethe.link;

import static dev.lethe.fixture.Setups.contract;

import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.table.MemoryConnector;
import dev.lethe.table.MemoryTable;
import dev.lethe.table.Mounts;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Tables in memory in which riders are found by ids and links. A table exists once written. */
public final class RiderTables {
  public static final String ID = "name: rider_id, type: string";
  public static final String EMAIL = "name: email, type: string, pii: true";
  public static final String NAME = "name: name, type: string, pii: true";
  public static final String BY_EMAIL =
      "email: {from: riders.email, columns: [email], match: email}";

  private final MemoryConnector memory = new MemoryConnector();
  private final Deployment deployment;

  public RiderTables(Path folder, String settings, String... contracts) {
    this.deployment = Setups.deployment(folder, settings, contracts);
    Mounts.mount(deployment, memory);
  }

  public static String rider(String links) {
    return "subjects: {rider: {id: [rider_id], links: {" + links + "}}}\n";
  }

  /** Riders have homes, homes have meters, and meters have readings. C and D share a home. */
  public static RiderTables chain(Path folder) {
    return new RiderTables(
            folder,
            rider(
                "meter: {from: homes.meter, columns: [readings.meter], keep: true},"
                    + " home: {from: riders.home, columns: [homes.home], keep: true}"),
            contract("riders", ID, number("home")),
            contract("homes", number("home"), number("meter")),
            contract("readings", number("meter"), NAME))
        .write(
            "riders",
            "{'rider_id':'A','home':1}",
            "{'rider_id':'B','home':2}",
            "{'rider_id':'C','home':3}",
            "{'rider_id':'D','home':3}")
        .write("homes", "{'home':1,'meter':10}", "{'home':2,'meter':20}", "{'home':3,'meter':30}")
        .write(
            "readings",
            "{'meter':10,'name':'Ann'}",
            "{'meter':20,'name':'Bob'}",
            "{'meter':30,'name':'Cy and Di'}");
  }

  /** Rider A has cart 0, and each cart leads by way of a visit to the next, up to the last. */
  public static RiderTables circle(Path folder, int lastCart) {
    RiderTables tables =
        new RiderTables(
                folder,
                rider(
                    "cart: {from: carts.cart, columns: [visits.cart], keep: true},"
                        + " visit: {from: visits.visit, columns: [carts.visit], keep: true}"),
                contract("carts", ID, number("cart"), number("visit"), NAME),
                contract("visits", number("cart"), number("visit"), NAME))
            .write("carts", "{'rider_id':'A','cart':0}");
    for (int step = 1; step <= lastCart; step++) {
      tables.write("visits", "{'cart':%d,'visit':%d}".formatted(step - 1, step));
      tables.write("carts", "{'cart':%d,'visit':%d}".formatted(step, step));
    }
    return tables;
  }

  private static String number(String name) {
    return "name: " + name + ", type: long";
  }

  /** Appends JSON rows, with single quotes. */
  public RiderTables write(String name, String... rows) {
    MemoryTable table = table(name).hasTraces() ? table(name) : memory.create(deployment, name);
    table.append(Stream.of(rows).map(Setups::json).toList());
    return this;
  }

  public MemoryTable table(String name) {
    return memory.table(deployment.folder(deployment.table(name).contract()));
  }

  public Deployment deployment() {
    return deployment;
  }

  public SubjectType type() {
    return deployment.settings().subject("rider");
  }

  public SubjectType.Link link(String name) {
    return type().link(name).orElseThrow();
  }
}
