/** Follows the settings and contracts for the apps that run until they are stopped. */
@NullMarked
package dev.lethe.reload;

import org.jspecify.annotations.NullMarked;
