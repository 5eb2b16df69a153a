/** The commands. */
@NullMarked
package dev.lethe.cli;

import org.jspecify.annotations.NullMarked;
