/** Delta Lake behind the engine's interfaces. */
@NullMarked
package dev.lethe.delta.connector;

import org.jspecify.annotations.NullMarked;
