/** The check of an exported ledger. */
@NullMarked
package dev.lethe.evidence;

import org.jspecify.annotations.NullMarked;
