package dev.lethe.keys;

import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the store of person keys holds, as one read or one transaction sees it. */
public interface KeyTables {
  int FORMAT = 1;

  /**
   * The store's one row about itself.
   *
   * @param generation of the wrapping key that new keys get
   * @param deletions grows whenever keys are deleted, which ends every process's cache
   */
  record Head(int format, String id, int generation, long deletions) {}

  /** Refuses a store of a newer format. */
  Head head();

  /** Raises the head's generation, and never lowers it. */
  void advanceTo(int generation);

  List<WrappedKey> find(Collection<PersonDigest> people);

  Optional<WrappedKey> find(long id);

  /** The next keys and markers, in the order of their ids. */
  List<WrappedKey> after(long id, int most);

  List<WrappedKey> between(long firstId, long lastId);

  boolean hasKeysBefore(int generation);

  /** Adds rows of which no two have one digest, each in place of any that has its digest. */
  void putDistinct(List<WrappedKey> keys);

  /** Unlike {@link #put}, it leaves the index of digests alone. */
  void rewrap(List<WrappedKey> keys);

  boolean isErased(long id);

  List<Long> erasedIds();

  void noteErased(List<Long> ids);

  /** How many keys have been deleted under a receipt. */
  long receipt(String receipt);

  Map<String, Long> receipts();

  void putReceipt(String receipt, long keys);

  /** Adds the rows, each in place of any that has its digest. */
  default void put(List<WrappedKey> keys) {
    // A backup has both a key and its marker if the deletion came while it was read.
    Map<PersonDigest, WrappedKey> last = new LinkedHashMap<>();
    keys.forEach(key -> last.put(key.digest(), key));
    putDistinct(List.copyOf(last.values()));
  }

  /** Whether each of these keys is here, or is known to be deleted. */
  default boolean accountsFor(List<WrappedKey> keys) {
    Set<Long> here =
        find(keys.stream().map(WrappedKey::digest).toList()).stream()
            .map(WrappedKey::id)
            .collect(toSet());
    return keys.stream()
        .allMatch(key -> key.isMarker() || here.contains(key.id()) || isErased(key.id()));
  }
}
