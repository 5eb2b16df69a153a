/** Samples tables and topics, and judges which columns are personal. */
@NullMarked
package dev.lethe.scan;

import org.jspecify.annotations.NullMarked;
