package dev.lethe.files;

import dev.lethe.text.TextFiles;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Changes to stretches of a text file. All else keeps its bytes. */
final class Splices {
  private record Splice(long from, long to, @Nullable String text) {}

  private final List<Splice> splices = new ArrayList<>();

  /** In the file's order. New text keeps the stretch's line break, and null removes that too. */
  void add(long from, long to, @Nullable String text) {
    Splice last = splices.isEmpty() ? null : splices.get(splices.size() - 1);
    if (text == null && last != null && last.text() == null && last.to() == from) {
      splices.set(splices.size() - 1, new Splice(last.from(), to, null));
    } else {
      splices.add(new Splice(from, to, text));
    }
  }

  void write(Path in, Path out) throws IOException {
    try (Reader old = TextFiles.open(in);
        Writer fresh = TextFiles.createLike(in, out)) {
      char[] buffer = new char[1 << 13];
      long at = 0;
      for (Splice splice : splices) {
        IOUtils.copyLarge(old, fresh, 0, splice.from() - at, buffer);
        long length = splice.to() - splice.from();
        if (splice.text() == null) {
          IOUtils.skip(old, length);
        } else {
          StringWriter replaced = new StringWriter();
          IOUtils.copyLarge(old, replaced, 0, length, buffer);
          String stretch = replaced.toString();
          fresh.write(
              splice.text() + stretch.substring(StringUtils.stripEnd(stretch, "\r\n").length()));
        }
        at = splice.to();
      }
      old.transferTo(fresh);
    }
  }
}
