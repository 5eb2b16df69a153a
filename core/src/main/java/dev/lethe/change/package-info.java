/** The columns and stamps by which the changes of a source database keep their order. */
@NullMarked
package dev.lethe.change;

import org.jspecify.annotations.NullMarked;
