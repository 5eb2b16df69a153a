package dev.lethe.files;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Whether any process has a file open for writing. Linux refuses a read lease on such a file, also
 * for a process of another user or container, which {@code /proc} would not show.
 */
enum Writers {
  NONE,
  SOME,
  /** Not Linux, a file system that other hosts write to, or another user's file. */
  UNKNOWN;

  private static final Set<String> OWN_DISKS =
      Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay");
  private static final int O_ACCMODE = 3;
  private static final int O_APPEND = 0x400;
  private static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;
  private static final int F_SETSIG = 10;
  private static final int F_SETLEASE = 1024;
  private static final int F_RDLCK = 0;
  private static final int F_UNLCK = 2;
  private static final int SIGURG = 23;
  private static final int EAGAIN = 11;

  /** The calls of the C library that Java lacks. */
  interface LibC extends Library {
    Optional<LibC> LOADED = load();

    int open(String path, int flags);

    int fcntl(int descriptor, int command, Object... arguments);

    int close(int descriptor);

    private static Optional<LibC> load() {
      try {
        return Platform.isLinux() && (Platform.isIntel() || Platform.isARM())
            ? Optional.of(Native.load("c", LibC.class))
            : Optional.empty();
      } catch (LinkageError noNativeCode) {
        return Optional.empty();
      }
    }
  }

  static Writers of(Path file) {
    if (LibC.LOADED.isEmpty() || !isOnOwnDisk(file)) {
      return UNKNOWN;
    }
    LibC libc = LibC.LOADED.get();
    int descriptor = libc.open(file.toString(), O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
      return UNKNOWN;
    }
    try {
      // A writer that comes during the lease signals its holder, and the usual signal would end us.
      if (libc.fcntl(descriptor, F_SETSIG, SIGURG) != 0) {
        return UNKNOWN;
      }
      if (libc.fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0) {
        return Native.getLastError() == EAGAIN ? SOME : UNKNOWN;
      }
      libc.fcntl(descriptor, F_SETLEASE, F_UNLCK);
      return NONE;
    } finally {
      libc.close(descriptor);
    }
  }

  private static boolean isOnOwnDisk(Path file) {
    try {
      return OWN_DISKS.contains(Files.getFileStore(file).type());
    } catch (IOException mountNotFound) {
      return false;
    }
  }

  /** Whether lines that we append would stay. A writer without O_APPEND writes over them. */
  static boolean allowAppending(Path file) {
    // A writer that opens the file for each line is gone before it can be looked at.
    for (int attempt = 0; attempt < 3; attempt++) {
      Writers writers = of(file);
      if (writers != SOME) {
        return writers == NONE;
      }
      List<Integer> visible = visibleFlags(file);
      if (!visible.isEmpty()) {
        return visible.stream().allMatch(flags -> (flags & O_APPEND) != 0);
      }
    }
    return false;
  }

  private static List<Integer> visibleFlags(Path file) {
    List<Integer> flags = new ArrayList<>();
    for (Path process : children(Path.of("/proc"), "[0-9]*")) {
      for (Path descriptor : children(process.resolve("fd"), "*")) {
        flagsIfOf(file, descriptor, process.resolve("fdinfo").resolve(descriptor.getFileName()))
            .filter(mode -> (mode & O_ACCMODE) != 0)
            .ifPresent(flags::add);
      }
    }
    return flags;
  }

  private static Optional<Integer> flagsIfOf(Path file, Path descriptor, Path info) {
    try {
      return Files.isSameFile(file, descriptor)
          ? Files.readAllLines(info).stream()
              .filter(line -> line.startsWith("flags:"))
              .map(line -> Integer.parseUnsignedInt(line.substring(6).strip(), 8))
              .findFirst()
          : Optional.empty();
    } catch (IOException closedMeanwhile) {
      return Optional.empty();
    }
  }

  private static List<Path> children(Path folder, String glob) {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder, glob)) {
      listing.forEach(children::add);
      return children;
    } catch (IOException | DirectoryIteratorException endedOrAnotherUsers) {
      return List.of();
    }
  }
}
