/** JSON as Lethe writes and reads it. */
@NullMarked
package dev.lethe.json;

import org.jspecify.annotations.NullMarked;
