/** From raw topics to Delta tables: the masking topology and the sink. */
@NullMarked
package dev.lethe.stream;

import org.jspecify.annotations.NullMarked;
