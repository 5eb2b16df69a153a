/** What the engine asks of a table, whatever stores it. */
@NullMarked
package dev.lethe.table;

import org.jspecify.annotations.NullMarked;
