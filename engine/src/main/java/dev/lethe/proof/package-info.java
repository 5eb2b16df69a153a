/** The proof that people are gone: a search of the whole lake, which trusts no contract. */
@NullMarked
package dev.lethe.proof;

import org.jspecify.annotations.NullMarked;
