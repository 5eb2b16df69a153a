/** What the engine asks of a broker. Any topic may be absent. */
@NullMarked
package dev.lethe.topic;

import org.jspecify.annotations.NullMarked;
