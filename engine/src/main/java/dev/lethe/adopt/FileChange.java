package dev.lethe.adopt;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.lethe.fault.Location;
import dev.lethe.fault.Refusal;
import dev.lethe.text.DurableFiles;
import dev.lethe.yaml.YamlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A contract or the settings, before an adoption and after it. It never prints, since settings can
 * hold secrets.
 *
 * @param before null for a new file
 */
public record FileChange(Path file, @Nullable String before, String after) {
  /** A unified diff, with none of the lines around a change. */
  public String diff() {
    List<String> old = before == null ? List.of() : before.lines().toList();
    List<String> now = after.lines().toList();
    Path shown = new Location(file, 1).shownFile();
    StringBuilder diff =
        new StringBuilder(
            "--- " + (before == null ? "/dev/null" : shown) + "\n+++ " + shown + "\n");
    int from = 0;
    int to = 0;
    while (to < now.size()) {
      // An edit adds lines or changes them, and removes none.
      int spare = now.size() - to - (old.size() - from);
      int added =
          from == old.size() ? spare : now.subList(to, to + spare + 1).indexOf(old.get(from));
      if (added < 0) {
        diff.append("@@ -" + (from + 1) + " +" + (to + 1) + " @@\n");
        diff.append("-" + old.get(from) + "\n+" + now.get(to) + "\n");
      } else if (added > 0) {
        diff.append("@@ -" + from + ",0 +" + (to + 1) + "," + added + " @@\n");
        now.subList(to, to + added).forEach(line -> diff.append("+" + line + "\n"));
      }
      from++;
      to += Math.max(0, added) + 1;
    }
    return diff.toString();
  }

  /**
   * Writes all the files or none. {@code record} runs once each is ready beside its place, and
   * before the first is there for an eraser to see.
   */
  public static void writeAll(List<FileChange> changes, Runnable record) {
    Map<FileChange, Path> drafts = new LinkedHashMap<>();
    List<FileChange> written = new ArrayList<>();
    try {
      for (FileChange change : changes) {
        drafts.put(change, change.draft(change.after));
      }
      changes.forEach(FileChange::requireUnchanged);
      record.run();
      for (Map.Entry<FileChange, Path> draft : drafts.entrySet()) {
        draft.getKey().swapIn(draft.getValue());
        written.add(draft.getKey());
      }
    } catch (IOException failure) {
      undoAll(written);
      throw new Refusal(
          "The files cannot be written, and none was changed. Check their permissions, or apply the"
              + " diff by hand",
          failure);
    } finally {
      drafts.values().forEach(draft -> FileUtils.deleteQuietly(draft.toFile()));
    }
  }

  /** Puts back what was there. */
  public static void undoAll(List<FileChange> written) {
    Lists.reverse(written).forEach(FileChange::undo);
  }

  private Path draft(String text) throws IOException {
    if (before == null) {
      return DurableFiles.draft(file, text);
    }
    if (!Files.isWritable(file)) {
      throw new AccessDeniedException(file.toString());
    }
    PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
    Path draft = DurableFiles.draft(target(), text, DurableFiles.permissions("rw-------"));
    // The apps may run as another user, who must still be able to read it.
    PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    try {
      view.setGroup(old.group());
      view.setPermissions(old.permissions());
      view.setOwner(old.owner());
    } catch (IOException failure) {
      Files.delete(draft);
      throw failure;
    }
    return draft;
  }

  /** Refuses a file that somebody has changed since it was read. */
  private void requireUnchanged() {
    if (before == null ? Files.exists(file) : !YamlText.read(file).text().equals(before)) {
      throw new Refusal(file + " has changed meanwhile, so nothing was adopted. Try again.");
    }
  }

  private void swapIn(Path draft) throws IOException {
    Files.move(draft, target(), StandardCopyOption.ATOMIC_MOVE);
    DurableFiles.sync(requireNonNull(target().getParent()));
  }

  /** A symbolic link stays one. */
  private Path target() throws IOException {
    return before == null ? file : file.toRealPath();
  }

  private void undo() {
    try {
      if (before == null) {
        Files.delete(file);
      } else {
        swapIn(draft(before));
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(
          "Only some files were written, and " + file + " cannot be put back", failure);
    }
  }

  @Override
  public String toString() {
    return "FileChange[" + file + "]";
  }
}
