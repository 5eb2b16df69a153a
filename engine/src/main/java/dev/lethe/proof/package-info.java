/** The deep search, which trusts no contract. */
@NullMarked
package dev.lethe.proof;

import org.jspecify.annotations.NullMarked;
