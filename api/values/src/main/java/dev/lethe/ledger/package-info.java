/** The append-only table that is both the evidence and the state of every request. */
@NullMarked
package dev.lethe.ledger;

import org.jspecify.annotations.NullMarked;
