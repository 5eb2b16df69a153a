/** Kafka's clients and Lethe's topics. */
@NullMarked
package dev.lethe.kafka;

import org.jspecify.annotations.NullMarked;
