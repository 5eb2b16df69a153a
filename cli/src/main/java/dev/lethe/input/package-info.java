/** Reads files as people and spreadsheets save them. What is ambiguous is refused. */
@NullMarked
package dev.lethe.input;

import org.jspecify.annotations.NullMarked;
