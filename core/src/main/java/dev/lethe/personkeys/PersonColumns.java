package dev.lethe.personkeys;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.keys.KeyErased;
import dev.lethe.keys.Keys;
import dev.lethe.keys.PersonCiphertext;
import dev.lethe.keys.PersonDigest;
import dev.lethe.masking.RowSealer;
import dev.lethe.masking.Unsealed;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.suppression.Suppression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one table that are encrypted under person keys. A value lies under the key of
 * everyone in its row whose erasure would clear it, so that losing a key does what the erasure
 * does. In a row that has nobody's id, it lies under the shared key.
 */
public final class PersonColumns {
  private static final int KEYS_PER_WRITE = 100_000;

  private record Column(Field field, FieldPath path, List<Integer> owners) {}

  private final Deployment deployment;
  private final TableScope scope;
  private final List<KeyColumn> ids;
  private final List<FieldPath> idPaths;
  private final Map<String, Column> columns = new LinkedHashMap<>();
  private final Supplier<IdentifierForms> terms;

  public PersonColumns(Deployment deployment, TableScope scope) {
    this.deployment = deployment;
    this.scope = scope;
    this.terms = Suppliers.memoize(() -> new IdentifierForms(deployment));
    this.ids =
        scope.keyColumns().stream()
            .filter(key -> key.isId() && key.type().personKeys() && key.obstacle().isEmpty())
            .toList();
    this.idPaths = ids.stream().map(id -> id.field().steps()).toList();
    if (ids.size() > PersonCiphertext.MOST_KEYS) {
      String problem =
          "a table may have at most 127 id columns of types with person_keys. Name fewer.";
      throw scope.contract().location().mistake(problem);
    }
    for (Field field : scope.contract().visibleFields().toList()) {
      List<Integer> owners =
          !ids.isEmpty() && mayLieUnderPersonKeys(field) ? idsThatErase(field) : List.of();
      if (!owners.isEmpty()) {
        columns.put(field.path(), new Column(field, field.steps(), owners));
      }
    }
  }

  private List<Integer> idsThatErase(Field field) {
    IntPredicate erases =
        id -> scope.erasableBy(ids.get(id).type()).stream().anyMatch(part -> part.contains(field));
    return IntStream.range(0, ids.size()).filter(erases).boxed().toList();
  }

  // Searches must open ids and links, and a table that no erasure changes must not lose values.
  private boolean mayLieUnderPersonKeys(Field field) {

    return field.isMaskedBy(Masking.Strategy.ENCRYPT)
        && scope.copyOf().isEmpty()
        && scope.contract().erasure() != ErasureStrategy.NOT_APPLICABLE
        && Stream.concat(scope.keyColumns().stream(), deployment.linkSources(scope).stream())
            .noneMatch(key -> key.field().contains(field));
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  public Set<String> paths() {
    return columns.keySet();
  }

  /** Those that lie under the keys of one type's people. */
  public List<String> paths(SubjectType type) {
    return columns.values().stream()
        .filter(column -> column.owners().stream().anyMatch(id -> ids.get(id).type().equals(type)))
        .map(column -> column.field().path())
        .toList();
  }

  /** The columns that say whose a row is. */
  public List<Field> idFields() {
    return ids.stream().map(KeyColumn::field).toList();
  }

  /** Has the keys of many rows' people made in a few writes, where each would take its own. */
  public void prepare(Stream<Owners> rows) {
    Iterators.partition(rows.flatMap(row -> row.all().stream()).iterator(), KEYS_PER_WRITE)
        .forEachRemaining(deployment.personKeys()::prepare);
  }

  /** The people of a masked row. */
  public Owners ownersOf(Map<String, @Nullable Object> row) {
    return owners(id -> idPaths.get(id).valueIn(row));
  }

  /** The same from the stored value of each of the {@link #idFields}, by its place among them. */
  public Owners owners(IntFunction<@Nullable Object> storedId) {
    @Nullable PersonDigest[] people = new PersonDigest[ids.size()];
    @Nullable Object[] stored = new Object[ids.size()];
    for (int id = 0; id < people.length; id++) {
      stored[id] = storedId.apply(id);
      List<Term> found = terms.get().inCell(ids.get(id), stored[id]);
      if (!found.isEmpty()) {
        // By its token, so that a clear id and a hashed one lead to the same key.
        Term plain = found.get(found.size() - 1);
        String token =
            IdentifierForms.isHash(plain.text()) ? plain.text() : terms.get().token(plain.text());
        people[id] = digest(deployment.keys(), new Term(plain.type(), "", token));
      }
    }
    return new Owners(Arrays.asList(people), Arrays.asList(stored));
  }

  private static PersonDigest digest(Keys keys, Term token) {
    return PersonDigest.of(Suppression.digest(keys.suppression(), token));
  }

  /** The digests under which a person with these terms can have a key. */
  public static Stream<PersonDigest> digests(Keys keys, Collection<Term> terms) {
    return terms.stream()
        .filter(term -> term.kind().isEmpty() && IdentifierForms.isHash(term.text()))
        .map(token -> digest(keys, token));
  }

  /**
   * A copy of a row whose {@link Unsealed} values are encrypted. Throws {@link KeyErased} unless
   * {@code revive}.
   */
  public Map<String, @Nullable Object> seal(Map<String, @Nullable Object> row, boolean revive) {
    Owners owners = ownersOf(row);
    return replace(
        row,
        (column, value) ->
            value instanceof Unsealed clear ? owners.encrypt(column, clear.text(), revive) : value);
  }

  /**
   * A copy of a row that has taken values from one with other people, under its own people's keys.
   */
  public Map<String, @Nullable Object> sealAgain(Map<String, @Nullable Object> row) {
    Owners owners = ownersOf(row);
    return replace(
        row,
        (column, value) -> {
          String clear =
              value instanceof String text ? deployment.personKeys().decrypt(text).value() : null;
          return clear != null ? owners.encrypt(column, clear, true) : value;
        });
  }

  private Map<String, @Nullable Object> replace(
      Map<String, @Nullable Object> row, BiFunction<Field, Object, Object> replacement) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>(row);
    for (Column column : columns.values()) {
      Function<Object, @Nullable Object> next = value -> replacement.apply(column.field(), value);
      copy.computeIfPresent(
          column.path().first(), (name, old) -> column.path().rest().replaceIn(old, next));
    }
    return copy;
  }

  /** The people of one row. */
  public final class Owners implements RowSealer {
    private final List<@Nullable PersonDigest> byId;
    private final List<@Nullable Object> storedIds;

    private Owners(List<@Nullable PersonDigest> byId, List<@Nullable Object> storedIds) {
      this.byId = byId;
      this.storedIds = storedIds;
    }

    @Override
    public @Nullable Object storedId(Field field) {
      for (int id = 0; id < ids.size(); id++) {
        if (ids.get(id).field().path().equals(field.path())) {
          return storedIds.get(id);
        }
      }
      return null;
    }

    public List<PersonDigest> all() {
      return byId.stream().filter(Objects::nonNull).toList();
    }

    /** Those under whose keys a column lies; none for the shared key. */
    public List<PersonDigest> of(Field field) {
      List<PersonDigest> people = new ArrayList<>(1);
      Column column = columns.get(field.path());
      for (int id : column == null ? List.<Integer>of() : column.owners()) {
        PersonDigest person = byId.get(id);
        if (person != null && !people.contains(person)) {
          people.add(person);
        }
      }
      return people;
    }

    /**
     * The clear text of a value that lies under the key of someone who does not own it, as one does
     * that was written before its column had an owner.
     */
    public Optional<String> ifUnderOthersKeys(Field field, String stored) {
      return PersonCiphertext.keyCount(stored) > of(field).size()
          ? Optional.ofNullable(deployment.personKeys().decrypt(stored).value())
          : Optional.empty();
    }

    /** Whether sealing would need no word from the store. */
    public boolean areInMemory() {
      for (PersonDigest person : byId) {
        if (person != null && !deployment.personKeys().isInMemory(person)) {
          return false;
        }
      }
      return true;
    }

    public boolean isSameAs(Owners other) {
      return byId.equals(other.byId);
    }

    /** Throws {@link KeyErased} for a person whose key was deleted. */
    @Override
    public String seal(Field field, Unsealed value) {
      return encrypt(field, value.text(), false);
    }

    public String encrypt(Field field, String text, boolean revive) {
      List<PersonDigest> people = of(field);
      return people.isEmpty()
          ? deployment.keys().encryption().encrypt(text)
          : deployment.personKeys().encrypt(text, people, revive);
    }
  }
}
