package dev.lethe.storage;

import dev.lethe.record.AvroLayout.Kind;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import dev.lethe.store.UnsafeStore;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;

/** A local disk, on which a hard link publishes a new file. */
final class LocalStore implements Store {
  static final LocalStore INSTANCE = new LocalStore();

  private LocalStore() {}

  @Override
  public Optional<Item> file(Place file) {
    return item(file);
  }

  private static Optional<Item> item(Place place, LinkOption... links) {
    return unlessAbsent(() -> Files.readAttributes(place.path(), BasicFileAttributes.class, links))
        .map(
            found ->
                new Item(place, kind(found), found.size(), found.lastModifiedTime().toInstant()));
  }

  private static Kind kind(BasicFileAttributes found) {
    return found.isSymbolicLink() ? Kind.LINK : found.isDirectory() ? Kind.FOLDER : Kind.FILE;
  }

  private static <T> Optional<T> unlessAbsent(IOSupplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public List<Item> list(Place folder) {
    try (Stream<Path> children = Files.list(folder.path())) {
      return children
          .flatMap(
              child ->
                  item(new Place(null, child, folder.s3()), LinkOption.NOFOLLOW_LINKS).stream())
          .toList();
    } catch (NoSuchFileException | NotDirectoryException absent) {
      return List.of();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public List<Item> listFrom(Place first) {
    Place folder = first.parent();
    try (Stream<Path> children = Files.list(folder.path())) {
      return children
          .map(child -> String.valueOf(child.getFileName()))
          .filter(name -> name.compareTo(first.name()) >= 0)
          .sorted()
          .flatMap(name -> item(folder.resolve(name)).stream())
          .toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public Optional<InputStream> open(Place file) {
    return unlessAbsent(() -> Files.newInputStream(file.path()));
  }

  @Override
  public boolean create(Place file, String text) {
    return Uncheck.get(
        () -> {
          boolean newFolder = Files.notExists(file.parent().path());
          boolean created = DurableFiles.create(file.path(), text);
          if (newFolder) {
            DurableFiles.sync(file.parent().parent().path());
          }
          return created;
        });
  }

  @Override
  public void requireExclusiveCreate(Place folder) {
    UnsafeStore.probe(this, folder, this::create);
  }

  @Override
  public void replace(Place file, String text) {
    // Another program's checksum twin would not match the new content.
    delete(file.sibling("." + file.name() + ".crc"));
    Uncheck.run(() -> DurableFiles.replace(file.path(), text));
  }

  @Override
  public void sync(Place file) {
    Uncheck.run(
        () -> {
          DurableFiles.sync(file.path());
          DurableFiles.sync(file.parent().path());
        });
  }

  @Override
  public void delete(Place place) {
    try {
      Files.deleteIfExists(place.path());
    } catch (DirectoryNotEmptyException inUse) {
      // It has live files.
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void destroy(Place place) {
    if (Files.isDirectory(place.path(), LinkOption.NOFOLLOW_LINKS)) {
      list(place).forEach(child -> destroy(child.place()));
    }
    delete(place);
  }

  @Override
  public List<Item> oldVersions(Place folder) {
    return List.of();
  }

  @Override
  public Place real(Place place) {
    try {
      return new Place(null, place.path().toRealPath(), place.s3());
    } catch (IOException absent) {
      return place.parent().equals(place) ? place : real(place.parent()).resolve(place.name());
    }
  }
}
