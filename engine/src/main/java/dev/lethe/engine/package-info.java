/** Puts the engine's parts together. */
@NullMarked
package dev.lethe.engine;

import org.jspecify.annotations.NullMarked;
