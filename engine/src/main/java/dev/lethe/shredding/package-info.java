/** Deletes erased people's keys, and destroys the keys that wrapped them. */
@NullMarked
package dev.lethe.shredding;

import org.jspecify.annotations.NullMarked;
