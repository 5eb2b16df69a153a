/** The soak and the measurements. They run the product as it ships, in processes of its own. */
@NullMarked
package dev.lethe.benchmark;

import org.jspecify.annotations.NullMarked;
