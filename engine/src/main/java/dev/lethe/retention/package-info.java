/** Checks tables against their retention windows, and deletes what the owner confirms. */
@NullMarked
package dev.lethe.retention;

import org.jspecify.annotations.NullMarked;
