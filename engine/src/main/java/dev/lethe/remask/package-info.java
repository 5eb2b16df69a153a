/** Brings a table's old rows up to its contract's masking. */
@NullMarked
package dev.lethe.remask;

import org.jspecify.annotations.NullMarked;
