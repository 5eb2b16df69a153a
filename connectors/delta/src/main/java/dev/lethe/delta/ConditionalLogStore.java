package dev.lethe.delta;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * A Delta log store for S3 that is safe between processes: a commit is a put with {@code
 * If-None-Match}. Delta's default is safe for one driver only.
 */
public final class ConditionalLogStore extends PublishingLogStore {
  public ConditionalLogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration configuration) {
    return false;
  }
}
