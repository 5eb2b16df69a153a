/**
 * Saving and restoring what cannot be made again, and the roll that keeps a backup from undoing
 * shredding.
 */
@NullMarked
package dev.lethe.backup;

import org.jspecify.annotations.NullMarked;
