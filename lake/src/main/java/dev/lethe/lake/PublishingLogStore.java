package dev.lethe.lake;

import dev.lethe.store.HadoopSettings;
import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** What Lethe's log stores share: commits go through {@link Publishing}. */
abstract class PublishingLogStore extends HadoopFileSystemLogStore {
  PublishingLogStore(Configuration configuration) {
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
}
