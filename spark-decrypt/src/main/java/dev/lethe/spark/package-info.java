/** The Spark SQL function that opens what {@code masking: encrypt} wrote. */
@NullMarked
package dev.lethe.spark;

import org.jspecify.annotations.NullMarked;
