/** The ledger as an auditor gets it, and its verification. */
@NullMarked
package dev.lethe.evidence;

import org.jspecify.annotations.NullMarked;
