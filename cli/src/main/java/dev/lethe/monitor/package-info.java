/** Metrics, health and logs of a running app. */
@NullMarked
package dev.lethe.monitor;

import org.jspecify.annotations.NullMarked;
