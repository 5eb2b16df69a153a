/** Finds people in tables without Spark, and says where it cannot look. */
@NullMarked
package dev.lethe.search;

import org.jspecify.annotations.NullMarked;
