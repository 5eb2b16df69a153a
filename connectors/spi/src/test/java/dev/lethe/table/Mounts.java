package dev.lethe.table;

import dev.lethe.contract.Contract;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Hands the tables below a test's own folder to the connector that the test has mounted there. */
public final class Mounts implements Connector {
  private static final Map<Place, Connector> BY_ROOT = new ConcurrentHashMap<>();

  public static <C extends Connector> C mount(Deployment deployment, C connector) {
    BY_ROOT.put(deployment.settings().lake(), connector);
    return connector;
  }

  private static Optional<Connector> at(Place place) {
    return BY_ROOT.entrySet().stream()
        .filter(mount -> place.startsWith(mount.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  @Override
  public Optional<Table> open(Deployment deployment, Contract contract) {
    return at(deployment.settings().lake()).flatMap(found -> found.open(deployment, contract));
  }

  @Override
  public Optional<Table> open(Place place) {
    return at(place).flatMap(found -> found.open(place));
  }

  @Override
  public Discovery discover(Deployment deployment) {
    return at(deployment.settings().lake())
        .map(found -> found.discover(deployment))
        .orElse(new Discovery(Map.of(), Map.of(), List.of()));
  }

  @Override
  public TableFolders under(Place root) {
    return at(root).map(found -> found.under(root)).orElse(Connector.super.under(root));
  }
}
