/** Records as plain maps, lists and values: decoding, converting and encoding them. */
@NullMarked
package dev.lethe.record;

import org.jspecify.annotations.NullMarked;
