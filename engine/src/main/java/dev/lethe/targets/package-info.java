/** The places from which people are erased, and what a search of one comes to. */
@NullMarked
package dev.lethe.targets;

import org.jspecify.annotations.NullMarked;
