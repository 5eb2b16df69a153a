/** Unity Catalog, through its REST API. */
@NullMarked
package dev.lethe.catalog.internal;

import org.jspecify.annotations.NullMarked;
