/** Announces each change in the ledger, fences it, and settles it after a crash. */
@NullMarked
package dev.lethe.commit;

import org.jspecify.annotations.NullMarked;
