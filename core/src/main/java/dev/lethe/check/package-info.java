/** What a reviewer should know about a set of contracts. */
@NullMarked
package dev.lethe.check;

import org.jspecify.annotations.NullMarked;
