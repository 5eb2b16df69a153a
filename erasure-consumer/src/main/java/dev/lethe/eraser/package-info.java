/** The eraser as a process: who is active, what comes in, and what goes out. */
@NullMarked
package dev.lethe.eraser;

import org.jspecify.annotations.NullMarked;
