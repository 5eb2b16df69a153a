/** The page that is attached to a ticket. */
@NullMarked
package dev.lethe.report;

import org.jspecify.annotations.NullMarked;
