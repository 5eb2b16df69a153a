/** Reading text as people save it, and JSON. */
@NullMarked
package dev.lethe.text;

import org.jspecify.annotations.NullMarked;
