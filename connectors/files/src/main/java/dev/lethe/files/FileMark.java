package dev.lethe.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.CRC32;

/**
 * Recognises a file after renames and appends. The inode's number alone will not do, since a new
 * file can get it, and a hard link would stop logrotate and gzip.
 *
 * @param checksum of the bytes just before {@code end}
 */
record FileMark(String name, long inode, long end, long checksum) {
  private static final int WINDOW = 1024;

  static FileMark of(Path file, long end) throws IOException {
    return new FileMark(String.valueOf(file.getFileName()), inode(file), end, checksum(file, end));
  }

  FileMark named(String newName) {
    return new FileMark(newName, inode, end, checksum);
  }

  boolean isOf(Path file) throws IOException {
    try {
      return inode(file) == inode
          && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
          && (end > 0 || file.endsWith(name))
          && checksum(file, end) == checksum;
    } catch (NoSuchFileException gone) {
      return false;
    }
  }

  static long inode(Path file) throws IOException {
    return (Long) Files.getAttribute(file, "unix:ino", LinkOption.NOFOLLOW_LINKS);
  }

  static long checksum(Path file, long end) throws IOException {
    int length = (int) Math.min(end, WINDOW);
    CRC32 sum = new CRC32();
    sum.update(read(file, end - length, length));
    return sum.getValue();
  }

  /** Fewer bytes where the file ends first. */
  static byte[] read(Path file, long from, int most) throws IOException {
    try (InputStream bytes = Channels.newInputStream(FileChannel.open(file).position(from))) {
      return bytes.readNBytes(most);
    }
  }

  /** The same, with one character for each byte. */
  static String text(Path file, long from, int most) throws IOException {
    return new String(read(file, from, most), ISO_8859_1);
  }
}
