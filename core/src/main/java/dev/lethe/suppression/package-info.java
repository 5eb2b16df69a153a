/** Keyed digests of erased people, by which late records are recognised. */
@NullMarked
package dev.lethe.suppression;

import org.jspecify.annotations.NullMarked;
