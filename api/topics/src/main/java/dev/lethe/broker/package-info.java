/** Kafka's clients, with the limits and guarantees that Lethe needs of them. */
@NullMarked
package dev.lethe.broker;

import org.jspecify.annotations.NullMarked;
