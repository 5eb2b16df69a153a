/** The secrets, one for each purpose. */
@NullMarked
package dev.lethe.keys;

import org.jspecify.annotations.NullMarked;
