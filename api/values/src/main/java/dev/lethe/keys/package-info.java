/** The public key that checks evidence. */
@NullMarked
package dev.lethe.keys;

import org.jspecify.annotations.NullMarked;
