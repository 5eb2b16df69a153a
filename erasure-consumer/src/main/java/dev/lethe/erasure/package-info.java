/** Plans and applies erasures, and looks again later. */
@NullMarked
package dev.lethe.erasure;

import org.jspecify.annotations.NullMarked;
