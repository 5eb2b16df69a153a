/** Files on a local disk or in S3, behind one interface. */
@NullMarked
package dev.lethe.store;

import org.jspecify.annotations.NullMarked;
