/** Data contracts: the one list of tables and personal fields. */
@NullMarked
package dev.lethe.contract;

import org.jspecify.annotations.NullMarked;
