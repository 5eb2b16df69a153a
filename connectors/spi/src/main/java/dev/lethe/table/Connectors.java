package dev.lethe.table;

import dev.lethe.fault.Refusal;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;

/** The way to every table. Of the connectors on the class path, the first that opens it has it. */
public final class Connectors {
  private static final List<Connector> INSTALLED =
      ServiceLoader.load(Connector.class, Connector.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .sorted(Comparator.comparing(Connector::opensAnyPlace))
          .toList();

  private Connectors() {}

  public static Table open(Deployment deployment, TableScope scope) {
    return first(connector -> connector.open(deployment, scope.contract()), scope.name());
  }

  public static Table open(Place place) {
    return first(connector -> connector.open(place), place.toString());
  }

  public static Discovery discover(Deployment deployment) {
    Discovery all = new Discovery(new LinkedHashMap<>(), new TreeMap<>(), new ArrayList<>());
    for (Connector connector : INSTALLED) {
      Discovery found = connector.discover(deployment);
      all.tables().putAll(found.tables());
      all.unlisted().putAll(found.unlisted());
      all.otherFormats().addAll(found.otherFormats());
    }
    return all;
  }

  public static TableFolders under(Place root) {
    List<TableFolders> found = INSTALLED.stream().map(one -> one.under(root)).toList();
    return new TableFolders(
        found.stream().flatMap(some -> some.tables().stream()).toList(),
        found.stream().flatMap(some -> some.unlisted().stream()).distinct().toList());
  }

  public static void pin(Deployment deployment) {
    INSTALLED.forEach(connector -> connector.pin(deployment));
  }

  /** The clones of every kind. */
  public static Clones clones(Deployment deployment) {
    List<Clones> kinds =
        INSTALLED.stream().flatMap(connector -> connector.clones(deployment).stream()).toList();
    return files -> kinds.stream().flatMap(kind -> kind.against(files).stream()).findFirst();
  }

  private static Table first(Function<Connector, Optional<Table>> open, String name) {
    return INSTALLED.stream()
        .flatMap(connector -> open.apply(connector).stream())
        .findFirst()
        .orElseThrow(
            () ->
                new Refusal(
                    "No connector opens the table " + name + ". Put its jar on the class path."));
  }
}
