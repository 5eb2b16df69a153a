package dev.lethe.lake;

import dev.lethe.store.HadoopSettings;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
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

  @Override
  public Iterator<FileStatus> listFrom(Path path, Configuration configuration) throws IOException {
    return Publishing.listFrom(HadoopSettings.place(path, configuration));
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration configuration) {
    return true;
  }
}
