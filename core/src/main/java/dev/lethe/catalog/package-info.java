/** Unity Catalog, through its REST API. */
@NullMarked
package dev.lethe.catalog;

import org.jspecify.annotations.NullMarked;
