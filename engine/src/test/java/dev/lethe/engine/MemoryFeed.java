package dev.lethe.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.topic.Message;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One partition of requests in a list. */
final class MemoryFeed implements RequestFeed {
  private final List<Message> sent = new ArrayList<>();
  private final Deque<Message> waiting = new ArrayDeque<>();
  private final List<Expired> expired = new ArrayList<>();
  private String id = "first";
  private int committed;

  /** A request for rider 7 as JSON, with more fields or other ones. */
  private static Map<String, Object> request(String requestId, String changes) {
    Map<String, Object> fields =
        Setups.json(
            "{'subject_type':'rider','subject_ids':['7'],'dry_run':false,'confirm':'ERASE',"
                + "'case_ref':'CASE'}");
    fields.put("request_id", requestId);
    fields.putAll(Setups.json("{" + changes + "}"));
    return fields;
  }

  void send(String requestId, String changes) {
    send(Json.write(request(requestId, changes)).getBytes(UTF_8));
  }

  void send(byte[] value) {
    sent.add(new Message(0, sent.size(), value, null));
  }

  void lose(long from, long to) {
    expired.add(new Expired(0, from, to));
  }

  /** As when a topic is created again, and gets the same records. */
  void remake() {
    id = "second";
  }

  int committed() {
    return committed;
  }

  @Override
  public Deque<Message> poll(Duration patience) {
    waiting.clear();
    waiting.addAll(sent.subList(committed, sent.size()));
    return waiting;
  }

  @Override
  public List<Expired> expired() {
    return List.copyOf(expired);
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public Optional<Message> again(int partition, long offset) {
    return sent.stream().skip(offset).findFirst();
  }

  @Override
  public void commit() {
    expired.clear();
    committed = sent.size() - waiting.size();
  }

  @Override
  public Optional<String> problem() {
    return Optional.empty();
  }
}
