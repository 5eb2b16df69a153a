package dev.lethe.desk;

import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import dev.lethe.request.Incoming;
import dev.lethe.request.RequestParser;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.wire.Confirmation;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The JSON object that a call of the API came with. */
record Body(Map<String, @Nullable Object> fields) {
  static Body of(byte[] bytes) {
    String text =
        Values.utf8(bytes, 0, bytes.length)
            .orElseThrow(() -> new Problem(400, "The body must be JSON in UTF-8."));
    try {
      return new Body(text.isBlank() ? Map.of() : JsonRecords.read(text));
    } catch (Rejection malformed) {
      throw new Problem(400, "The body must be one JSON object, with no key twice.");
    }
  }

  /** A misspelt key must not pass for one that was left out. */
  Body only(String... keys) {
    if (!List.of(keys).containsAll(fields.keySet())) {
      throw new Problem(
          400, "The body has an unknown key. It may have: " + String.join(", ", keys) + ".");
    }
    return this;
  }

  @Nullable String optional(String key) {
    Object value = fields.get(key);
    if (value != null && !(value instanceof String)) {
      throw new Problem(400, key + " must be text.");
    }
    return (String) value;
  }

  String text(String key) {
    return Optional.ofNullable(optional(key))
        .orElseThrow(() -> new Problem(400, key + " is missing."));
  }

  /** The people, by the keys and the rules of a request. */
  People people(Settings settings) {
    Map<String, @Nullable Object> own = new HashMap<>(fields);
    own.keySet().removeIf(key -> !key.startsWith("subject_"));
    return new Body(own).request(settings).people();
  }

  /** What the eraser would reject on sight is refused here, and never sent. */
  Request request(Settings settings) {
    Map<String, @Nullable Object> named = new HashMap<>(fields);
    if (named.keySet().stream().noneMatch(key -> key.matches("(?i)request[_ -]?id"))) {
      named.put("request_id", Request.newId());
    }
    Incoming parsed = RequestParser.parse(settings, named, "");
    if (!(parsed instanceof Incoming.Request read)) {
      throw new Problem(400, ((Incoming.Refused) parsed).note());
    }
    return new Request(
        read.requestId(),
        new People(
            read.type().name(),
            read.ids(),
            Optional.ofNullable(read.link()).map(SubjectType.Link::name).orElse(null)),
        read.dryRun() ? null : read.caseRef(),
        read.dryRun() ? null : Confirmation.ERASE,
        read.planId(),
        read.allowBulk(),
        Optional.ofNullable(read.requestedAt()).map(Instant::toString).orElse(null));
  }

  @Override
  public String toString() {
    return "Body[hidden]";
  }
}
