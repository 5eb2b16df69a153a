/** Finds out whose an id or a link is. */
@NullMarked
package dev.lethe.link;

import org.jspecify.annotations.NullMarked;
