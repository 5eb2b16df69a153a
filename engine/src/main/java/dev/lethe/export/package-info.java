/** Gathers a person's own data, and keeps the zips that the desk has made. */
@NullMarked
package dev.lethe.export;

import org.jspecify.annotations.NullMarked;
