/** Reads and writes Parquet's pages and footers, whatever table or folder the files belong to. */
@NullMarked
package dev.lethe.parquet;

import org.jspecify.annotations.NullMarked;
