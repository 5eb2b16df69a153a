package dev.lethe.request;

import static java.util.Objects.requireNonNull;

import dev.lethe.ledger.LedgerSnapshot;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every request's state, in order of arrival and in pages of a hundred. A page is read from the
 * snapshot only when one of its requests is asked for, and written again only if one has changed.
 */
final class RequestPages {
  private static final int PAGE = 100;
  private static final int MOST_KEPT_PAGES = 20;
  private static final int PAGES_PER_INDEX = 256;
  private static final int PER_INDEX = PAGE * PAGES_PER_INDEX;

  /** How many requests there are, and the parts that have their indexes. */
  record Saved(int count, List<String> indexes) {}

  /**
   * The parts that have some pages, and the hash code of each of their requests' ids, in base64.
   */
  private record StoredIndex(List<String> pages, String ids) {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Index(List<String> pages, int[] ids) {}

  private record Page(List<RequestState> requests) {}

  private final Map<String, Integer> positions = new HashMap<>();
  private final Map<Integer, List<RequestState>> pages = new TreeMap<>();
  private final Map<Integer, Index> indexes = new HashMap<>();
  private final List<String> indexParts = new ArrayList<>();
  private final Set<Integer> changedPages = new TreeSet<>();
  private @Nullable LedgerSnapshot snapshot;
  private int inSnapshot;
  private int count;

  void restore(Saved saved, LedgerSnapshot from) {
    snapshot = from;
    count = saved.count();
    inSnapshot = count;
    indexParts.addAll(saved.indexes());
  }

  Optional<RequestState> find(String id) {
    for (int number = (inSnapshot - 1) / PER_INDEX;
        inSnapshot > 0 && number >= 0 && !positions.containsKey(id);
        number--) {
      int[] ids = index(number).ids();
      for (int i = 0, wanted = id.hashCode(); i < ids.length; i++) {
        if (ids[i] == wanted) {
          page((number * PER_INDEX + i) / PAGE);
        }
      }
    }
    return Optional.ofNullable(positions.get(id))
        .map(position -> page(position / PAGE).get(position % PAGE));
  }

  /** The state of a request, new if need be, for a caller that is about to change it. */
  RequestState change(String id) {
    RequestState state = find(id).orElse(null);
    if (state == null) {
      state = new RequestState(id);
      page(count / PAGE).add(state);
      positions.put(id, count++);
    }

    changedPages.add(requireNonNull(positions.get(id)) / PAGE);
    return state;
  }

  List<RequestState> all() {
    return IntStream.range(0, (count + PAGE - 1) / PAGE)
        .boxed()
        .flatMap(number -> page(number).stream())
        .toList();
  }

  void forEach(Consumer<RequestState> action) {
    for (int number = 0; number * PAGE < count; number++) {
      page(number).forEach(action);
      trim();
    }
  }

  // Only for a reader: after a save, the pages that were changed are no longer known.
  void trim() {
    if (pages.size() > changedPages.size() + MOST_KEPT_PAGES) {
      pages.keySet().retainAll(changedPages);
      positions.values().removeIf(position -> !changedPages.contains(position / PAGE));
    }
  }

  /** At least those that have changed since the snapshot. */
  List<RequestState> recent() {
    return changedPages.stream().flatMap(number -> page(number).stream()).toList();
  }

  private List<RequestState> page(int number) {
    List<RequestState> page = pages.get(number);
    if (page == null) {
      page = new ArrayList<>();
      if (number * PAGE < inSnapshot) {
        String part = index(number / PAGES_PER_INDEX).pages().get(number % PAGES_PER_INDEX);
        for (RequestState state : requireNonNull(snapshot).part(part, Page.class).requests()) {
          positions.put(state.id(), number * PAGE + page.size());
          page.add(state);
        }
      }

      pages.put(number, page);
    }
    return page;
  }

  private Index index(int number) {
    return indexes.computeIfAbsent(number, this::readIndex);
  }

  private Index readIndex(int number) {
    if (number >= indexParts.size()) {
      return new Index(List.of(), new int[0]);
    }
    StoredIndex stored = requireNonNull(snapshot).part(indexParts.get(number), StoredIndex.class);
    IntBuffer codes = ByteBuffer.wrap(Base64.getDecoder().decode(stored.ids())).asIntBuffer();
    int[] ids = new int[codes.remaining()];
    codes.get(ids);
    return new Index(stored.pages(), ids);
  }

  Saved save(LedgerSnapshot.Writer out) {
    new TreeMap<>(
            changedPages.stream().collect(Collectors.groupingBy(page -> page / PAGES_PER_INDEX)))
        .forEach((number, changed) -> save(number, changed, out));
    changedPages.clear();
    out.keep(indexParts);
    IntStream.range(0, indexParts.size()).forEach(number -> out.keep(index(number).pages()));
    return new Saved(count, List.copyOf(indexParts));
  }

  private void save(int number, List<Integer> changed, LedgerSnapshot.Writer out) {
    List<String> parts = new ArrayList<>(index(number).pages());
    int[] ids = Arrays.copyOf(index(number).ids(), Math.min(PER_INDEX, count - number * PER_INDEX));
    for (int pageNumber : changed) {
      List<RequestState> page = page(pageNumber);
      int place = pageNumber % PAGES_PER_INDEX;
      put(parts, place, out.write(new Page(page)));
      IntStream.range(0, page.size())
          .forEach(i -> ids[place * PAGE + i] = page.get(i).id().hashCode());
    }
    ByteBuffer codes = ByteBuffer.allocate(ids.length * Integer.BYTES);
    codes.asIntBuffer().put(ids);
    String text = Base64.getEncoder().encodeToString(codes.array());
    put(indexParts, number, out.write(new StoredIndex(parts, text)));
    indexes.put(number, new Index(parts, ids));
  }

  private static void put(List<String> list, int place, String item) {
    if (place == list.size()) {
      list.add(item);
    } else {
      list.set(place, item);
    }
  }
}
