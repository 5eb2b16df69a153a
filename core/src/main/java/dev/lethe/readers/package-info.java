/** SQL that hides columns and rows from readers, by the contracts' groups. */
@NullMarked
package dev.lethe.readers;

import org.jspecify.annotations.NullMarked;
