/** What travels on Lethe's topics and in its exports, as both ends spell it. */
@NullMarked
package dev.lethe.wire;

import org.jspecify.annotations.NullMarked;
