/** Removes the old files and log entries that an erasure leaves. */
@NullMarked
package dev.lethe.purge;

import org.jspecify.annotations.NullMarked;
