/** What only Lethe's own modules use. */
@NullMarked
package dev.lethe.keeper.internal;

import org.jspecify.annotations.NullMarked;
