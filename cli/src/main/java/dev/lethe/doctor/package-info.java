/** Checks a deployment from the outside, and says how to mend it. */
@NullMarked
package dev.lethe.doctor;

import org.jspecify.annotations.NullMarked;
