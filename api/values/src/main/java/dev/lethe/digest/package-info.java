/** Digests, with a key and without. */
@NullMarked
package dev.lethe.digest;

import org.jspecify.annotations.NullMarked;
