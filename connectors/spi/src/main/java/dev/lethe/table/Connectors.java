package dev.lethe.table;

import dev.lethe.contract.Contract;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;

/** The engine's way to every table. The first connector that opens a table has it. */
public final class Connectors {
  private static final Connectors INSTALLED =
      new Connectors(
          ServiceLoader.load(Connector.class, Connector.class.getClassLoader()).stream()
              .map(ServiceLoader.Provider::get)
              .toList());

  private final List<Connector> connectors;

  public Connectors(List<Connector> connectors) {
    this.connectors = connectors;
  }

  /** Those on the class path. */
  public static Connectors installed() {
    return INSTALLED;
  }

  public Table open(Deployment deployment, Contract contract) {
    return first(connector -> connector.open(deployment, contract), contract.table());
  }

  public Table open(Place place) {
    return first(connector -> connector.open(place), place.toString());
  }

  public Discovery discover(Deployment deployment) {
    Discovery all = new Discovery(new LinkedHashMap<>(), new TreeMap<>(), new ArrayList<>());
    for (Connector connector : connectors) {
      Discovery found = connector.discover(deployment);
      all.tables().putAll(found.tables());
      all.unlisted().putAll(found.unlisted());
      all.otherFormats().addAll(found.otherFormats());
    }
    return all;
  }

  public TableFolders under(Place root) {
    List<TableFolders> found = connectors.stream().map(one -> one.under(root)).toList();
    return new TableFolders(
        found.stream().flatMap(some -> some.tables().stream()).toList(),
        found.stream().flatMap(some -> some.unlisted().stream()).distinct().toList());
  }

  public void pin(Deployment deployment) {
    connectors.forEach(connector -> connector.pin(deployment));
  }

  /** The clones of every kind. */
  public Clones clones(Deployment deployment) {
    List<Clones> kinds =
        connectors.stream().flatMap(connector -> connector.clones(deployment).stream()).toList();
    return files -> kinds.stream().flatMap(kind -> kind.against(files).stream()).findFirst();
  }

  private Table first(Function<Connector, Optional<Table>> open, String name) {
    return connectors.stream()
        .flatMap(connector -> open.apply(connector).stream())
        .findFirst()
        .orElseThrow(
            () ->
                new Refusal(
                    "No connector opens the table " + name + ". Put its jar on the class path."));
  }
}
