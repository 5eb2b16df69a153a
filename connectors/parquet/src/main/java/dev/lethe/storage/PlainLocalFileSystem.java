package dev.lethe.storage;

import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system without its hidden checksum twins, which cannot be replaced together
 * with their files, and without the {@code chmod} that it forks for each new file.
 */
public final class PlainLocalFileSystem extends LocalFileSystem {
  public PlainLocalFileSystem() {
    super(new UmaskOnly());
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  private static final class UmaskOnly extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {
      // The process's umask has already applied.
    }
  }
}
