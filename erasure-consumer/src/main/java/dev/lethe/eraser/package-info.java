/** The erasure consumer: the engine behind Kafka's topics. */
@NullMarked
package dev.lethe.eraser;

import org.jspecify.annotations.NullMarked;
