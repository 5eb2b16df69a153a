/** Files on a disk or in a bucket, whichever connector reaches them. */
@NullMarked
package dev.lethe.store;

import org.jspecify.annotations.NullMarked;
