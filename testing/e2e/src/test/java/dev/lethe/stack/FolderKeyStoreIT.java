package dev.lethe.stack;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

class FolderKeyStoreIT extends KeyStoreSuite {
  @Override
  String emptyStore(String name) {
    return name + " keys%20";
  }

  @Override
  String copy(String from, String to) throws IOException {
    FileUtils.copyDirectory(
        folder.resolve(emptyStore(from)).toFile(), folder.resolve(emptyStore(to)).toFile());
    return emptyStore(to);
  }

  @Override
  AutoCloseable outage() throws IOException {
    Path store = folder.resolve(emptyStore("live"));
    Path away = Files.move(store, folder.resolve("away"));
    return () -> Files.move(away, store);
  }

  @Override
  void goBackTo(String copy) throws IOException {
    Files.move(folder.resolve(emptyStore("live")), folder.resolve("away"));
    copy(copy, "live");
  }
}
