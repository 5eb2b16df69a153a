/** Reads and rewrites landing files in their own formats. */
@NullMarked
package dev.lethe.files;

import org.jspecify.annotations.NullMarked;
