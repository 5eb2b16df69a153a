/** Runs the stream, the keeper and the eraser in a process, and keeps them on the current files. */
@NullMarked
package dev.lethe.running;

import org.jspecify.annotations.NullMarked;
