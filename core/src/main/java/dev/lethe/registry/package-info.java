/** A client for the schema registry's REST API and wire format. */
@NullMarked
package dev.lethe.registry;

import org.jspecify.annotations.NullMarked;
