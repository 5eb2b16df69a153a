package dev.lethe.proof;

import dev.lethe.settings.Place;
import dev.lethe.subject.TableScope;
import org.jspecify.annotations.Nullable;

/**
 * A table or a file that a proof reads.
 *
 * @param name in the evidence, before it is screened against a profile
 * @param scope null where no contract governs it
 */
public record Site(String name, @Nullable TableScope scope, Place place) {}
