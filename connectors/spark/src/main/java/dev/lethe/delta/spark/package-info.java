/** The changes to Delta tables that need Spark. */
@NullMarked
package dev.lethe.delta.spark;

import org.jspecify.annotations.NullMarked;
