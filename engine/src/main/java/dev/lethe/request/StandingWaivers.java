package dev.lethe.request;

import dev.lethe.ledger.Event;
import dev.lethe.ledger.ProofRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The waivers that apply to every request, and have not been ended. */
public final class StandingWaivers {
  private final Map<String, Event.PathWaived> byId = new LinkedHashMap<>();

  void read(Event event) {
    if (event instanceof Event.PathWaived waiver) {
      byId.put(waiver.waiverId(), waiver);
    } else if (event instanceof Event.WaiverEnded ended) {
      byId.remove(ended.waiverId());
    }
  }

  List<Event.PathWaived> save() {
    return List.copyOf(byId.values());
  }

  public List<ProofRecord.Waiver> all() {
    return byId.values().stream()
        .map(
            one ->
                new ProofRecord.Waiver(
                    one.path(), one.column(), one.reason(), one.by(), one.waiverId()))
        .toList();
  }

  /** A request's own waivers, and then these. */
  public List<ProofRecord.Waiver> of(RequestState request) {
    return Stream.concat(request.waivers().stream(), all().stream()).toList();
  }
}
