/** Reads Debezium's envelopes, and the types of Kafka Connect inside them. */
@NullMarked
package dev.lethe.stream.debezium;

import org.jspecify.annotations.NullMarked;
