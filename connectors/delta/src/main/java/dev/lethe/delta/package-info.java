/** Delta tables through Kernel: snapshots, scans, conditional appends and the fence. */
@NullMarked
package dev.lethe.delta;

import org.jspecify.annotations.NullMarked;
