/** Looks for erased people who have come back. */
@NullMarked
package dev.lethe.recheck;

import org.jspecify.annotations.NullMarked;
