package dev.lethe.adopt;

import java.util.Set;
import java.util.function.BiConsumer;

/**
 * A declaration for one site, which has yet to be tried.
 *
 * @param sentence says what it does, and names no place but the site's columns
 * @param write makes the changes, and leaves the given spots unmarked
 */
record Proposal(String sentence, BiConsumer<Declarations, Set<Spot>> write) {}
