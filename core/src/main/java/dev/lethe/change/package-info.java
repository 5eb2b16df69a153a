/** Public only for Lethe's other packages and modules, and promised to no one. */
@NullMarked
package dev.lethe.change;

import org.jspecify.annotations.NullMarked;
