package dev.lethe.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Limits;
import dev.lethe.json.Json;
import dev.lethe.wire.Confirmation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An erasure request, with the fields that docs/topics.md describes. Start from {@link #plan} or
 * {@link #erase}. The eraser judges it, and answers a bad one with the status {@code rejected}.
 *
 * @param id sending the same id again is the same request
 */
public record Request(
    String id,
    People people,
    @Nullable String caseRef,
    @Nullable String confirm,
    @Nullable String planId,
    boolean allowBulk,
    @Nullable String requestedAt) {
  /** Room for the rest of a request within 1 MiB, which is all that some brokers allow. */
  private static final int IDS_BYTES = 900_000;

  /** Counts what an erasure would change, and changes nothing. */
  public static Request plan(People people) {
    return new Request(newId(), people, null, null, null, false, null);
  }

  /** Erases for good. Evidence repeats the case reference, so it must name no one. */
  public static Request erase(People people, String caseRef) {
    return new Request(newId(), people, caseRef, Confirmation.ERASE, null, false, null);
  }

  public static String newId() {
    return "r" + Hmac.randomHex().substring(0, 16);
  }

  public Request withId(String own) {
    return new Request(own, people, caseRef, confirm, planId, allowBulk, requestedAt);
  }

  /** It is applied only if the people and the contracts are still those of this plan. */
  public Request following(String plan) {
    return new Request(id, people, caseRef, confirm, plan, allowBulk, requestedAt);
  }

  /** It may change both over 10% and over 100,000 of a table's rows. */
  public Request allowingBulk() {
    return new Request(id, people, caseRef, confirm, planId, true, requestedAt);
  }

  /** The due date counts from when the person asked. */
  public Request askedAt(Instant time) {
    return new Request(id, people, caseRef, confirm, planId, allowBulk, time.toString());
  }

  /** Tells a repeat from another request under the same id, and names no one. */
  public String digest(Hmac evidenceKey) {
    return evidenceKey.hex("request\0" + Json.write(Arrays.asList(people, caseRef)));
  }

  /** As how many requests it is sent. */
  public int parts() {
    return split(people.ids()).size();
  }

  /** The records to send, by their ids. A long list becomes several, each a request of its own. */
  public Map<String, String> records() {
    List<List<String>> parts = split(people.ids());
    // The eraser sees one part at a time, and would miss an id from another.
    if (parts.size() > 1 && caseRef != null) {
      people.requireNotNamedIn(caseRef);
    }
    Map<String, String> records = new LinkedHashMap<>();
    for (List<String> part : parts) {
      String suffix = records.isEmpty() ? "" : "p" + (records.size() + 1);
      ObjectNode request =
          Json.object()
              .put("request_id", id + suffix)
              .put("subject_type", people.subjectType())
              .put("dry_run", caseRef == null && confirm == null)
              .put("confirm", confirm)
              .put("case_ref", caseRef)
              .put("plan_id", planId == null ? null : planId + suffix)
              .put("allow_bulk", allowBulk)
              .put("requested_at", requestedAt);
      Optional.ofNullable(people.link()).ifPresent(link -> request.put("subject_link", link));
      part.forEach(request.putArray("subject_ids")::add);
      records.put(id + suffix, Json.write(request));
    }
    return records;
  }

  private static List<List<String>> split(List<String> ids) {
    List<List<String>> parts = new ArrayList<>();
    long bytes = 0;
    for (String id : ids) {
      if (parts.isEmpty()
          || parts.get(parts.size() - 1).size() == Limits.IDS_PER_REQUEST
          || bytes > IDS_BYTES) {
        parts.add(new ArrayList<>());
        bytes = 0;
      }
      parts.get(parts.size() - 1).add(id);
      bytes += Json.write(id).getBytes(UTF_8).length;
    }
    return parts;
  }

  // The eraser has not yet checked that the other fields name no one.
  @Override
  public String toString() {
    return "Request[" + people + "]";
  }
}
