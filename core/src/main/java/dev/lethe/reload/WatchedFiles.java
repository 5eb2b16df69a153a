package dev.lethe.reload;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.lethe.settings.Settings;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/**
 * The settings file, and every file that contracts can come from. They are polled, because the
 * system's file events miss network disks and the swapped links of a Kubernetes volume.
 */
record WatchedFiles(Path settingsFile, List<Path> contracts) {
  private static final List<String> DEFAULTS =
      List.of("_system.yaml", "_system.yml", "_domain.yaml", "_domain.yml");

  private interface Summary {
    String of(Path file) throws IOException;
  }

  static WatchedFiles of(Settings settings) {
    return new WatchedFiles(
        settings.file(),
        Stream.concat(Stream.of(settings.contracts()), settings.otherContracts().stream())
            .toList());
  }

  /** Changes with every write, and reads no file. */
  String stamp() {
    return digest(
        file -> {
          BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
          return now.fileKey() + " " + now.size() + " " + now.lastModifiedTime();
        });
  }

  /** Changes only with what the files say. */
  String content() {
    return digest(file -> MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString());
  }

  List<Path> empty() {
    return list().stream().filter(file -> file.toFile().length() == 0).toList();
  }

  private String digest(Summary summary) {
    Hasher all = Hashing.sha256().newHasher();
    for (Path file : list()) {
      all.putUnencodedChars(file + "\0");
      try {
        all.putUnencodedChars(summary.of(file));
      } catch (IOException unreadable) {
        // The load says what is wrong with it.
        all.putUnencodedChars("unreadable");
      }
    }
    return all.hash().toString();
  }

  private Set<Path> list() {
    Set<Path> files = new TreeSet<>(List.of(settingsFile));
    for (Path root : contracts) {
      try {
        Files.walkFileTree(
            root,
            Set.of(FileVisitOption.FOLLOW_LINKS),
            Integer.MAX_VALUE,
            new YamlFiles(root, files));
      } catch (IOException unreadable) {
        files.add(root);
      }
      for (Path above = root.getParent(); above != null; above = above.getParent()) {
        DEFAULTS.stream().map(above::resolve).forEach(files::add);
      }
    }
    files.removeIf(file -> !Files.isRegularFile(file));
    return files;
  }

  /** Passes over hidden names, as the load does: editors' drafts, and a volume's own folders. */
  private static final class YamlFiles extends SimpleFileVisitor<Path> {
    private final Path root;
    private final Set<Path> found;

    YamlFiles(Path root, Set<Path> found) {
      this.root = root;
      this.found = found;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
      return isHidden(folder) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      if (!isHidden(file)
          && FilenameUtils.isExtension(file.toString().toLowerCase(Locale.ROOT), "yaml", "yml")) {
        found.add(file);
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure) {
      return FileVisitResult.CONTINUE;
    }

    private boolean isHidden(Path path) {
      return !path.equals(root) && String.valueOf(path.getFileName()).startsWith(".");
    }
  }
}
