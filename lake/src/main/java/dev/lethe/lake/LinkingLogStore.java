package dev.lethe.lake;

import dev.lethe.store.HadoopSettings;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A Delta log store for local disks that is safe between processes: a commit is published by a hard
 * link, which fails if the version is taken. Delta's default can corrupt a table there.
 */
public final class LinkingLogStore extends HadoopFileSystemLogStore {
  public LinkingLogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public void write(
      Path path, Iterator<String> actions, Boolean overwrite, Configuration configuration)
      throws IOException {
    Publishing.write(HadoopSettings.place(path, configuration), actions, overwrite);
  }

  /** Looks only at the files that are asked for: a stream's log holds very many older ones. */
  @Override
  public Iterator<FileStatus> listFrom(Path path, Configuration configuration) throws IOException {
    String[] names = local(path.getParent()).toFile().list();
    if (names == null) {
      throw Files.notExists(local(path.getParent()))
          ? new FileNotFoundException(path.getParent().toString())
          : new IOException("The log cannot be listed");
    }
    FileSystem files = path.getFileSystem(configuration);
    List<FileStatus> found = new ArrayList<>();
    for (String name :
        Arrays.stream(names).filter(n -> n.compareTo(path.getName()) >= 0).sorted().toList()) {
      try {
        found.add(files.getFileStatus(new Path(path.getParent(), name)));
      } catch (FileNotFoundException removedSinceListing) {
        // A clean-up or a cut has just taken it.
      }
    }
    return found.iterator();
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration configuration) {
    return true;
  }

  private static java.nio.file.Path local(Path path) {
    return java.nio.file.Path.of(path.toUri().getPath());
  }
}
