/** Upserts into keyed tables, and keeps tables compact. */
@NullMarked
package dev.lethe.keeper;

import org.jspecify.annotations.NullMarked;
