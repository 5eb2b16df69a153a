/** A request, and the people whom it is about. */
@NullMarked
package dev.lethe.client;

import org.jspecify.annotations.NullMarked;
