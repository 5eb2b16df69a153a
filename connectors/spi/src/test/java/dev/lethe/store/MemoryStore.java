package dev.lethe.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.settings.Place;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Files in a map. As in a bucket, a folder exists while something lies in it. */
final class MemoryStore implements Store {
  private record File(Item item, String text) {}

  private final Map<Place, File> files = new ConcurrentHashMap<>();
  private final Clock clock;

  MemoryStore(Clock clock) {
    this.clock = clock;
  }

  @Override
  public Optional<Item> file(Place place) {
    return list(place.parent()).stream().filter(item -> item.place().equals(place)).findFirst();
  }

  @Override
  public List<Item> list(Place folder) {
    Map<String, Item> children = new TreeMap<>();
    for (File file : files.values()) {
      Item item = file.item();
      if (item.place().startsWith(folder) && !item.place().equals(folder)) {
        Place child = folder.resolve(folder.wayTo(item.place()).split("/", 2)[0]);
        boolean isFile = child.equals(item.place());
        children.put(child.name(), isFile ? item : new Item(child, Kind.FOLDER, 0, item.written()));
      }
    }
    return List.copyOf(children.values());
  }

  @Override
  public List<Item> listFrom(Place first) {
    return list(first.parent()).stream()
        .filter(item -> item.place().name().compareTo(first.name()) >= 0)
        .toList();
  }

  @Override
  public Optional<InputStream> open(Place place) {
    return Optional.ofNullable(files.get(place))
        .map(file -> new ByteArrayInputStream(file.text().getBytes(UTF_8)));
  }

  @Override
  public boolean create(Place place, String text) {
    return files.putIfAbsent(place, fileOf(place, text)) == null;
  }

  @Override
  public void replace(Place place, String text) {
    files.put(place, fileOf(place, text));
  }

  private File fileOf(Place place, String text) {
    return new File(new Item(place, Kind.FILE, text.getBytes(UTF_8).length, clock.instant()), text);
  }

  @Override
  public void sync(Place file) {}

  @Override
  public void delete(Place place) {
    files.remove(place);
  }

  @Override
  public void destroy(Place place) {
    files.keySet().removeIf(file -> file.startsWith(place));
  }

  @Override
  public List<Item> oldVersions(Place folder) {
    return List.of();
  }

  @Override
  public Place real(Place place) {
    return place;
  }

  @Override
  public void requireExclusiveCreate(Place folder) {}
}
