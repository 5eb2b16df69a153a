package dev.lethe.delta;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * A Delta log store for local disks that is safe between processes: a commit is published by a hard
 * link, which fails if the version is taken. Delta's default can corrupt a table there.
 */
public final class LinkingLogStore extends PublishingLogStore {
  public LinkingLogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration configuration) {
    return true;
  }
}
