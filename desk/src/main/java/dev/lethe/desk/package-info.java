/** The privacy desk: who gets in, the HTTP API, the pages and the webhooks. */
@NullMarked
package dev.lethe.desk;

import org.jspecify.annotations.NullMarked;
