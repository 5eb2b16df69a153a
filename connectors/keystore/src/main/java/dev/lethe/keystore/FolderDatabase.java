package dev.lethe.keystore;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/** An SQLite file in a folder, which the processes of one machine share. */
final class FolderDatabase implements Database {
  private static final int CACHE_KIB = 40 << 10;

  private final Path folder;
  private final Path file;
  private @Nullable Object opened;

  FolderDatabase(Path folder) {
    this.folder = folder;
    this.file = folder.resolve("keys.db");
  }

  @Override
  public String name() {
    return folder.toString();
  }

  @Override
  public Optional<Connection> connect() throws SQLException, IOException {
    if (Files.notExists(file)) {
      return Optional.empty();
    }
    opened = identity();
    Connection connection = config().createConnection("jdbc:sqlite:" + file.toUri());
    try (java.sql.Statement pragma = connection.createStatement()) {
      // New keys change the index all over, so it pays to copy the journal back less often.
      pragma.execute("PRAGMA wal_autocheckpoint = 20000");
    }
    return Optional.of(connection);
  }

  private static SQLiteConfig config() {
    SQLiteConfig config = new SQLiteConfig();
    config.resetOpenMode(SQLiteOpenMode.CREATE);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setBusyTimeout(30_000);
    config.setCacheSize(-CACHE_KIB);
    config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
    config.setGetGeneratedKeys(false);
    // Or a statement's undo log would be a file, outside the folder, with wrapped keys in it.
    config.setTempStore(SQLiteConfig.TempStore.MEMORY);
    return config;
  }

  // SQLite would go on writing to a file that has been moved or deleted.
  @Override
  public boolean isInPlace() throws IOException {
    return Files.exists(file) && Objects.equals(opened, identity());
  }

  private @Nullable Object identity() throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  @Override
  public void create(Consumer<Connection> fill) throws SQLException, IOException {
    if (Files.exists(folder.resolve("keys.db-wal")) && Files.notExists(file)) {
      throw new Refusal(
          folder + " has the journal of a store, and not the store. Move the folder away.");
    }
    Files.createDirectories(requireNonNull(folder.getParent()));
    Files.createDirectories(folder, DurableFiles.permissions("rwx------"));
    DurableFiles.create(folder.resolve(".gitignore"), "*\n");
    Path draft = Files.createTempFile(folder, ".keys", ".tmp");
    try {
      try (Connection connection = config().createConnection("jdbc:sqlite:" + draft.toUri());
          java.sql.Statement pragmas = connection.createStatement()) {

        connection.setAutoCommit(false);
        fill.accept(connection);
        connection.setAutoCommit(true);
        pragmas.execute("PRAGMA journal_mode = WAL");
      }
      DurableFiles.sync(draft);
      Files.createLink(file, draft);
      DurableFiles.sync(folder);
      DurableFiles.sync(folder.getParent());
    } catch (FileAlreadyExistsException anotherWasFirst) {
      // Its store counts.
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public String clustered() {
    return " WITHOUT ROWID";
  }
}
