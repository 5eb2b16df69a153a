package dev.lethe.store;

import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileContents;
import dev.lethe.folder.Folders;
import dev.lethe.folder.MemoryFolder;
import dev.lethe.record.JsonRecords;
import dev.lethe.settings.Installed;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.table.MemoryConnector;
import dev.lethe.table.Mounts;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A lake whose tables, ledger, folders and other files all lie in memory. Every other place keeps
 * the connectors of the class path, so tests on real parts can run beside it.
 */
public final class MemoryLake {
  private static final Map<Place, MemoryLake> BY_ROOT = new ConcurrentHashMap<>();

  static {
    Optional<Stores> stores = installed(Stores.class);
    Installed.replace(
        Stores.class,
        place ->
            at(place)
                .<Store>map(lake -> lake.store)
                .orElseGet(() -> stores.orElseThrow().of(place)));
    Installed.replace(RowLogs.class, new Logs());
    Installed.replace(Folders.class, new CopyFolders());
  }

  /** Also the only logs of a module that has no connector for them. */
  public static final class Logs implements RowLogs {
    private static final Map<Place, RowLog> IN_MEMORY = new ConcurrentHashMap<>();

    @Override
    public RowLog open(Place folder) {
      return installed(RowLogs.class)
          .filter(logs -> at(folder).isEmpty())
          .map(logs -> logs.open(folder))
          .orElseGet(() -> IN_MEMORY.computeIfAbsent(folder, same -> new MemoryRowLog()));
    }
  }

  private static final class CopyFolders implements Folders {
    private final Optional<Folders> real = installed(Folders.class);

    @Override
    public FileContents contents(Settings settings) {
      return at(settings.lake())
          .<FileContents>map(lake -> lake::read)
          .orElseGet(() -> real.orElseThrow().contents(settings));
    }

    @Override
    public CopyFolder open(Place place, Settings settings) {
      return at(place)
          .<CopyFolder>map(lake -> lake.folder(place))
          .orElseGet(() -> real.orElseThrow().open(place, settings));
    }

    @Override
    public void clearScratch(Settings settings) {
      if (at(settings.lake()).isEmpty()) {
        real.ifPresent(folders -> folders.clearScratch(settings));
      }
    }
  }

  private final Clock clock;
  private final MemoryStore store;
  private final List<Place> reads = new CopyOnWriteArrayList<>();
  private final MemoryConnector tables;
  private final Map<Place, MemoryFolder> folders = new ConcurrentHashMap<>();

  private MemoryLake(Clock clock) {
    this.clock = clock;
    this.store = new MemoryStore(clock);
    this.tables = new MemoryConnector(clock);
  }

  /** Puts a deployment's lake into memory, unless it is there already. */
  public static MemoryLake of(Deployment deployment, Clock clock) {
    MemoryLake lake =
        BY_ROOT.computeIfAbsent(deployment.settings().lake(), root -> new MemoryLake(clock));
    Mounts.mount(deployment, lake.tables);
    return lake;
  }

  public MemoryConnector tables() {
    return tables;
  }

  public MemoryFolder folder(Place place) {
    return folders.computeIfAbsent(place, same -> new MemoryFolder(place, clock));
  }

  /** The file of each read by a proof so far. */
  public List<Place> reads() {
    return reads;
  }

  /** A line is a record of JSON, or else text. Two stand for a JPEG and a PDF. */
  private boolean read(Store.Item file, FileContents.Sink out) {
    reads.add(file.place());
    List<String> lines =
        folders.values().stream()
            .flatMap(folder -> folder.records(file).stream())
            .findFirst()
            .orElseGet(() -> store.read(file.place()).orElseThrow().lines().toList());
    for (String line : lines) {
      if (line.startsWith("{")) {
        out.record(JsonRecords.read(line));
      } else if (line.equals("JFIF")) {
        out.passedOver();
      } else if (line.equals("%PDF")) {
        out.problem("It is a PDF.");
      } else {
        out.text(line);
      }
    }
    return lines.stream().allMatch(line -> line.startsWith("{"));
  }

  private static Optional<MemoryLake> at(Place place) {
    return BY_ROOT.entrySet().stream()
        .filter(lake -> place.startsWith(lake.getKey()))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private static <T> Optional<T> installed(Class<T> service) {
    return ServiceLoader.load(service, service.getClassLoader()).stream()
        .filter(provider -> provider.type() != Logs.class)
        .map(ServiceLoader.Provider::get)
        .findFirst();
  }
}
