/** Erases from tables. */
@NullMarked
package dev.lethe.targets.table;

import org.jspecify.annotations.NullMarked;
