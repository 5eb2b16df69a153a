/** Tells which people, rows and tables the legal holds protect. */
@NullMarked
package dev.lethe.hold;

import org.jspecify.annotations.NullMarked;
