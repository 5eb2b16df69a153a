/** Takes a masked topic into its table exactly once, behind suppression and the fence. */
@NullMarked
package dev.lethe.sink;

import org.jspecify.annotations.NullMarked;
