package dev.lethe.files;

import static java.util.Objects.requireNonNull;

import dev.lethe.folder.FileContents;
import dev.lethe.folder.RecordEditor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes on a file's rows for a search: with bytes as arrays, and variants as their JSON. */
record PlainRecords(FileContents.Sink out) implements RecordEditor {
  @Override
  public Edit edit(Object record) {
    out.record(requireNonNull(plain(record)));
    return Edit.KEEP;
  }

  @SuppressWarnings("unchecked") // A record's maps and lists take any value.
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof StoredVariant variant) {
      return variant.json();
    }
    if (value instanceof Map<?, ?> map) {
      ((Map<Object, @Nullable Object>) map).replaceAll((name, member) -> plain(member));
    } else if (value instanceof List<?> list) {
      ((List<@Nullable Object>) list).replaceAll(PlainRecords::plain);
    }
    return value instanceof ByteBuffer bytes ? RawValues.bytesOf(bytes) : value;
  }

  @Override
  public void problem(String why) {
    out.problem(why);
  }

  @Override
  public boolean isKnownName(String name) {
    return out.isKnownName(name);
  }
}
