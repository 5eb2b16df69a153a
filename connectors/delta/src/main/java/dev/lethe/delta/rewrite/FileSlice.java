package dev.lethe.delta.rewrite;

import dev.lethe.delta.TableScan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The rows of a data file that an upsert keeps, or some of them.
 *
 * @param bytes their share of the file's size
 */
record FileSlice(TableScan.DataFile file, BitSet rows, long bytes) {
  /** In order, and none much over this size. */
  List<FileSlice> split(long mostBytes) {
    int parts = (int) Math.max(1, Math.min(rows.cardinality(), bytes / mostBytes));
    List<FileSlice> slices = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      BitSet some = new BitSet();
      some.set(
          (int) ((long) rows.length() * part / parts),
          (int) ((long) rows.length() * (part + 1) / parts));
      some.and(rows);
      if (!some.isEmpty()) {
        slices.add(new FileSlice(file, some, bytes * some.cardinality() / rows.cardinality()));
      }
    }
    return slices;
  }
}
