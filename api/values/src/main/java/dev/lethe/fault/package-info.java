/** Errors that are safe to show: they name a cause and a way out, never a data value. */
@NullMarked
package dev.lethe.fault;

import org.jspecify.annotations.NullMarked;
