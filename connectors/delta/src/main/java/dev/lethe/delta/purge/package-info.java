/** Knows which files of a Delta table and its log are old, and removes them. */
@NullMarked
package dev.lethe.delta.purge;

import org.jspecify.annotations.NullMarked;
