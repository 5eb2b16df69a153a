/** All that needs Spark: rewriting a table's rows. */
@NullMarked
package dev.lethe.rewrite;

import org.jspecify.annotations.NullMarked;
