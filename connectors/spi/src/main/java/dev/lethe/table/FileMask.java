package dev.lethe.table;

import dev.lethe.contract.Field;

/** Masks a value of one data file. It must leave a value that it has written as it is. */
public interface FileMask {
  /** The row of a call that only tries whether the file can store the result. */
  int NO_ROW = -1;

  String apply(Field field, String value, int row);
}
