/** A real broker and a small schema registry in this process, on loopback only. */
@NullMarked
package dev.lethe.embedded;

import org.jspecify.annotations.NullMarked;
