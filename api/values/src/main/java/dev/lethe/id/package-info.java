/** What an id may be, and how it is spelt. */
@NullMarked
package dev.lethe.id;

import org.jspecify.annotations.NullMarked;
