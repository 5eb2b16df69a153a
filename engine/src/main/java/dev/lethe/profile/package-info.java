/** Collects what people's own rows say of them, and keeps it sealed until their purge has ended. */
@NullMarked
package dev.lethe.profile;

import org.jspecify.annotations.NullMarked;
