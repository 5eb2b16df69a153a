/** The masking strategies, and their application to a record. */
@NullMarked
package dev.lethe.masking;

import org.jspecify.annotations.NullMarked;
