package dev.lethe.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What lies in a table's folder, apart from its log. Paths can hold partition values.
 *
 * @param tableFiles data, change and vector files, with their checksums and unfinished drafts
 * @param others files that Delta did not write, which are reported and left
 */
public record Listing(Path folder, List<Path> tableFiles, List<Path> others, List<Path> folders) {
  private static final Pattern TABLE_FILE =
      Pattern.compile("(?s)\\.?(.*\\.parquet(#\\d+)?|deletion_vector_.*\\.bin)(\\.crc)?");

  public static Listing of(Path tableFolder) throws IOException {
    Listing listing =
        new Listing(
            tableFolder.toRealPath(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    listing.collect(listing.folder);
    return listing;
  }

  /** A path as a listing has it, even if the file itself is gone. */
  public static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException absent) {
      Path parent = path.getParent();
      return parent == null ? path : real(parent).resolve(requireNonNull(path.getFileName()));
    }
  }

  private void collect(Path from) throws IOException {
    List<Path> children;
    try (Stream<Path> listed = Files.list(from)) {
      children = listed.toList();
    } catch (NoSuchFileException removedMeanwhile) {
      return;
    }
    for (Path child : children) {
      String name = String.valueOf(child.getFileName());
      if (name.equals("_delta_log")) {
        if (!from.equals(folder)) {
          throw new Refusal("Another Delta table lies inside this table's folder. Move it out.");
        }
      } else if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
        collect(child);
        folders.add(child);
      } else if (Files.isSymbolicLink(child)) {
        throw new Refusal(
            "The table's folder has a symbolic link, behind which old files could stay. Replace"
                + " it.");
      } else {
        (isTableFile(child) ? tableFiles : others).add(child);
      }
    }
  }

  private boolean isTableFile(Path file) throws IOException {
    String path = folder.relativize(file).toString();
    if (path.matches("(?s)(.*/)?_temporary/.*")) {
      return true;
    }
    // Delta keeps out of hidden folders, so users keep things of their own there.
    if (path.matches("(?s)(.*/)?(?!_change_data/)[._][^/=]*/.*")) {
      return false;
    }
    if (TABLE_FILE.matcher(String.valueOf(file.getFileName())).matches()) {
      return true;
    }
    // A table that was converted from Hive's layout has data files with no suffix.
    try (InputStream bytes = Files.newInputStream(file)) {
      return !path.matches("(?s)(.*/)?[._][^/]*")
          && new String(bytes.readNBytes(4), UTF_8).equals("PAR1");
    } catch (NoSuchFileException removedMeanwhile) {
      return true;
    }
  }

  /** The listed files that are not needed, nor the checksum of one that is. */
  public List<Path> dead(Predicate<Path> needed) {
    return tableFiles.stream()
        .filter(file -> !needed.test(file) && !needed.test(checksummed(file)))
        .toList();
  }

  private static Path checksummed(Path twin) {
    return twin.resolveSibling(
        String.valueOf(twin.getFileName()).replaceFirst("(?s)^\\.(.*)\\.crc$", "$1"));
  }

  /** A partition's folder has its value for a name. Children come before their parents. */
  public void removeEmptyFolders() throws IOException {
    for (Path empty : folders) {
      try {
        Files.deleteIfExists(empty);
      } catch (DirectoryNotEmptyException inUse) {
        // It has live files.
      }
    }
  }

  @Override
  public String toString() {
    return "Listing[" + folder + "]";
  }
}
