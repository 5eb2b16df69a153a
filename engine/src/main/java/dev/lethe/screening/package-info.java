/** Keeps all of a profile out of the texts that the ledger records. */
@NullMarked
package dev.lethe.screening;

import org.jspecify.annotations.NullMarked;
