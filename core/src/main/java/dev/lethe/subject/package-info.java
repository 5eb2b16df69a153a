/** Who a row is about: scope, search terms and what an erasure does to a row. */
@NullMarked
package dev.lethe.subject;

import org.jspecify.annotations.NullMarked;
