/** The active eraser's hand on the ledger and on the tables' fences. */
@NullMarked
package dev.lethe.journal;

import org.jspecify.annotations.NullMarked;
