/** The two topics that a service needs: requests go out, and evidence comes back. */
@NullMarked
package dev.lethe.client;

import org.jspecify.annotations.NullMarked;
