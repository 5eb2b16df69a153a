/** Takes a request from its arrival to applied. */
@NullMarked
package dev.lethe.erasure;

import org.jspecify.annotations.NullMarked;
