/** Measures the ages of rows and records. */
@NullMarked
package dev.lethe.expiry;

import org.jspecify.annotations.NullMarked;
