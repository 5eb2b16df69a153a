package dev.lethe.screening;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.lethe.fault.Refusal;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Status;
import dev.lethe.profile.Screen;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.request.LedgerState;
import dev.lethe.request.RequestState;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Screens a text against the sealed profile of every open request. */
public final class OpenProfiles {
  /** When a request ends, only the index of its group is built again. */
  private static final int REQUESTS_PER_GROUP = 500;

  /** A profile can have grown by the time that its request has another status. */
  private record Version(String requestId, Status status) {}

  private record Group(Set<Version> requests, List<Screen> screens) {}

  private final Deployment deployment;
  private final LedgerState book;
  private final Map<Version, Optional<SealedProfiles.Contents>> opened = new ConcurrentHashMap<>();
  private final List<Group> groups = new ArrayList<>();

  public OpenProfiles(Deployment deployment, LedgerState book) {
    this.deployment = deployment;
    this.book = book;
  }

  /** For the requests that are open now. Their profiles are read only once a text is given. */
  public UnaryOperator<String> screen() {
    Supplier<List<Screen>> screens = Suppliers.memoize(this::current);
    return text -> {
      String rest = text;
      for (Screen screen : screens.get()) {
        rest = screen.of(rest);
      }
      return rest;
    };
  }

  // A request that has no outcome yet is screened by the pass that gives it one.
  private synchronized List<Screen> current() {
    Map<Version, Event.Accepted> open = new LinkedHashMap<>();
    for (RequestState state :
        book.unfinished(status -> status != Status.ACCEPTED && SealedProfiles.isKeptAt(status))) {
      open.put(new Version(state.id(), state.status()), state.request());
    }
    opened.keySet().retainAll(open.keySet());
    List<Version> fresh = open.keySet().stream().filter(one -> !opened.containsKey(one)).toList();
    fresh.parallelStream().forEach(one -> opened.put(one, open(requireNonNull(open.get(one)))));
    groups.removeIf(
        group ->
            !open.keySet().containsAll(group.requests)
                || (!fresh.isEmpty() && group.requests.size() < REQUESTS_PER_GROUP));
    Set<Version> ungrouped = new LinkedHashSet<>(open.keySet());
    groups.forEach(group -> ungrouped.removeAll(group.requests));
    Iterables.partition(ungrouped, REQUESTS_PER_GROUP)
        .forEach(some -> groups.add(group(some, open)));
    return groups.stream().flatMap(group -> group.screens.stream()).toList();
  }

  private Optional<SealedProfiles.Contents> open(Event.Accepted request) {
    try {
      return new SealedProfiles(deployment).open(request);
    } catch (Refusal unreachable) {
      // The request's own outcome says so, and must still be recorded.
      return Optional.empty();
    }
  }

  private Group group(List<Version> requests, Map<Version, Event.Accepted> open) {
    Map<SubjectType, NamedPeople> byType = new HashMap<>();
    for (Version request : requests) {
      SubjectType type =
          deployment.settings().subjects().get(requireNonNull(open.get(request)).subjectType());
      if (type != null) {
        requireNonNull(opened.get(request))
            .ifPresent(
                profile ->
                    byType
                        .computeIfAbsent(type, same -> new NamedPeople(deployment, type))
                        .add(profile));
      }
    }
    return new Group(
        Set.copyOf(requests), byType.values().stream().map(NamedPeople::screen).toList());
  }

  public boolean areIn(String text) {
    return FreeText.mayName(text) && !screen().apply(text).equals(text);
  }
}
