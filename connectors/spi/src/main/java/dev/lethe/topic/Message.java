package dev.lethe.topic;

import org.jspecify.annotations.Nullable;

/**
 * A record of a topic, not yet decoded. It may hold people, so it never prints.
 *
 * @param schemaId from a header, where the value does not begin with it
 */
@SuppressWarnings("ArrayRecordComponent")
public record Message(
    int partition, long offset, byte @Nullable [] value, byte @Nullable [] schemaId) {
  @Override
  public String toString() {
    return "Message[hidden]";
  }
}
