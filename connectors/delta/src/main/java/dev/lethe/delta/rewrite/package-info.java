/** Rewrites a Delta table's files without Spark. */
@NullMarked
package dev.lethe.delta.rewrite;

import org.jspecify.annotations.NullMarked;
