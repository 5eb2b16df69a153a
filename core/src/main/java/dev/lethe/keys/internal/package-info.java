/** Person keys, their store, and the key management services. */
@NullMarked
package dev.lethe.keys.internal;

import org.jspecify.annotations.NullMarked;
