package dev.lethe.link;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.RemaskMarks;
import dev.lethe.delta.TableDefinition;
import dev.lethe.delta.TableMarks;
import dev.lethe.delta.TableScan;
import dev.lethe.fault.Refusal;
import dev.lethe.masking.CanonicalText;
import dev.lethe.record.Values;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SearchForms;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out whose some values of a link are, by following the links back to an id. */
public final class LinkOwners {
  private static final Pattern DIGEST = Pattern.compile("\\p{XDigit}{32,128}");

  private final Deployment deployment;
  private final SubjectType type;
  private final IdentifierForms terms;

  public LinkOwners(Deployment deployment, SubjectType type) {
    this.deployment = deployment;
    this.type = type;
    this.terms = new IdentifierForms(deployment);
  }

  /** Why these cannot be values of the link, if that is so. It repeats none. */
  public Optional<String> objection(SubjectType.Link link, List<String> values) {
    long impossible =
        values.stream().filter(value -> terms.ofLink(type, link, value).isEmpty()).count();
    return impossible == 0
        ? Optional.empty()
        : Optional.of(
            (values.size() == 1 ? "The value" : impossible + " of the values")
                + " cannot be compared as the link "
                + link.name()
                + ", which matches by "
                + Words.of(link.match())
                + ". Check the values, and the link.");
  }

  /** How the ledger knows someone who has this value and no id. */
  public SubjectRef withoutId(SubjectType.Link link, String value) {
    String key =
        terms.inCell(column(link), value).stream().findFirst().map(Term::text).orElse(value);
    return SubjectRef.of(deployment.keys(), type.name() + "\0" + link.name(), key);
  }

  /** For each value, the ids that have it: none for a guest, and several where it is shared. */
  public Map<String, Set<String>> ids(SubjectType.Link link, Collection<String> values) {
    return ids(link, values, Set.of(link));
  }

  private Map<String, Set<String>> ids(
      SubjectType.Link link, Collection<String> values, Set<SubjectType.Link> followed) {
    TableScope source = deployment.origin(link).table();
    boolean chained = deployment.isChained(type, link);
    List<KeyColumn> keys =
        source.keyColumns(type).stream()
            .filter(key -> chained ? !followed.contains(key.link()) : key.isId())
            .toList();
    Map<String, Set<String>> ids = new HashMap<>();
    values.forEach(value -> ids.put(value, new HashSet<>()));
    keysBeside(link, values, keys)
        .forEach(
            (key, found) -> {
              SubjectType.Link next = key.link();
              Map<String, Set<String>> further =
                  next == null
                      ? inClear(key, found.keySet())
                      : ids(
                          next,
                          found.keySet(),
                          Stream.concat(followed.stream(), Stream.of(next)).collect(toSet()));
              found.forEach(
                  (beside, given) ->
                      given.forEach(
                          value ->
                              requireNonNull(ids.get(value))
                                  .addAll(requireNonNull(further.get(beside)))));
            });
    return ids;
  }

  /**
   * For each key column, its values in the source's rows that have a given value, and which that
   * was.
   */
  private Map<KeyColumn, Map<String, Set<String>>> keysBeside(
      SubjectType.Link link, Collection<String> values, List<KeyColumn> keys) {
    Map<Term, Set<String>> given = new HashMap<>();
    values.forEach(
        value ->
            terms
                .ofLink(type, link, value)
                .forEach(term -> given.computeIfAbsent(term, same -> new HashSet<>()).add(value)));
    KeyColumn column = column(link);
    FieldPath path = column.field().steps().folded();
    Map<KeyColumn, Map<String, Set<String>>> found = new HashMap<>();
    Set<String> unseen = new HashSet<>(values);
    boolean[] foreignHashes = {false};
    boolean remasked =
        LakeTable.of(deployment, deployment.origin(link).table().contract())
            .latest()
            .filter(now -> RemaskMarks.columns(now).contains(column.field().path()))
            .isPresent();
    scan(
        deployment.origin(link).table(),
        Stream.concat(Stream.of(column), keys.stream()).toList(),
        row -> {
          foreignHashes[0] =
              foreignHashes[0]
                  || (!remasked
                      && row.get(TableDefinition.INGESTED_AT) == null
                      && (link.match() != SubjectType.Match.EXACT
                          || column.field().isMaskedBy(Masking.Strategy.HASH))
                      && path.valuesIn(row)
                          .anyMatch(
                              value ->
                                  value instanceof String text && DIGEST.matcher(text).matches()));
          List<String> mine =
              path.valuesIn(row)
                  .flatMap(
                      value -> value instanceof List<?> list ? list.stream() : Stream.of(value))
                  .flatMap(value -> terms.inCell(column, opened(column, value)).stream())
                  .flatMap(term -> given.getOrDefault(term, Set.of()).stream())
                  .toList();
          mine.forEach(unseen::remove);
          for (KeyColumn key : mine.isEmpty() ? List.<KeyColumn>of() : keys) {
            Object beside =
                terms.identifying(
                    key.field(), opened(key, key.field().steps().folded().valueIn(row)));
            if (beside != null) {
              found
                  .computeIfAbsent(key, same -> new HashMap<>())
                  .computeIfAbsent(
                      SearchForms.forLedger(CanonicalText.of(beside)), same -> new HashSet<>())
                  .addAll(mine);
            }
          }
        });
    if (foreignHashes[0] && !unseen.isEmpty()) {
      throw new Refusal(
          link.from().text()
              + " holds another program's hashes, and a value is not among them, so a wrong salt"
              + " cannot be told from a guest. Check existing_hashes.salt, or give the id.");
    }
    return found;
  }

  /**
   * An id that was found as a hash would miss the tables that have it in clear, so those are asked.
   */
  private Map<String, Set<String>> inClear(KeyColumn found, Set<String> ids) {
    Map<String, Set<String>> clear = new HashMap<>();
    ids.forEach(id -> clear.put(id, Set.of(id)));
    Set<String> hashes =
        ids.stream()
            .filter(IdentifierForms::isHash)
            .filter(
                any ->
                    found.field().isMaskedBy(Masking.Strategy.HASH)
                        || deployment.settings().salt().isPresent())
            .collect(Collectors.toCollection(HashSet::new));
    for (TableScope table : deployment.tables()) {
      for (KeyColumn id : table.keyColumns(type)) {
        if (!hashes.isEmpty() && id.isId() && id.obstacle().isEmpty() && table.copyOf().isEmpty()) {
          FieldPath path = id.field().steps().folded();
          scan(
              table,
              List.of(id),
              row ->
                  Optional.ofNullable(terms.identifying(id.field(), path.valueIn(row)))
                      .map(Values::text)
                      .filter(text -> !IdentifierForms.isHash(text))
                      .ifPresent(
                          text ->
                              Stream.concat(
                                      Stream.of(terms.token(text)),
                                      terms.existingHash(text).stream())
                                  .filter(hashes::remove)
                                  .forEach(hash -> clear.put(hash, Set.of(text)))));
        }
      }
    }
    return clear;
  }

  private @Nullable Object opened(KeyColumn column, @Nullable Object stored) {
    if (terms.isLocked(column.field(), stored)) {
      throw new Refusal(
          column.field().path()
              + " holds a ciphertext that our key does not open. Restore encryption.key from your"
              + " backup.");
    }
    return stored;
  }

  // Finding nobody would make a customer pass for a guest, so a source that cannot tell is refused.
  private void scan(
      TableScope table, List<KeyColumn> columns, Consumer<Map<String, @Nullable Object>> action) {
    Optional<Snapshot> snapshot = LakeTable.of(deployment, table.contract()).latest();
    if (snapshot.isEmpty() && table.contract().enabled()) {
      throw new Refusal("The table " + table.name() + " is missing.");
    }
    snapshot.ifPresent(
        found -> {
          for (KeyColumn column : columns) {
            boolean hidden = column.field().masking().isPresent() && column.obstacle().isPresent();
            if (hidden
                || DeltaTypes.find(found.getSchema(), column.field().steps()).isEmpty()
                || TableMarks.hasOtherTokens(found, deployment.keys())) {
              throw new Refusal(
                  table.name()
                      + "."
                      + column.field().path()
                      + " is not in the table, or cannot be compared under its masking and today's"
                      + " keys.");
            }
          }
          TableScan scan =
              new TableScan(
                  found,
                  Stream.concat(
                          Stream.of(TableDefinition.INGESTED_AT),
                          columns.stream().map(column -> column.field().steps().first()))
                      .toList());
          TableScan.files(found).forEach(file -> scan.read(file, action));
        });
  }

  private KeyColumn column(SubjectType.Link link) {
    return new KeyColumn(type, link, deployment.origin(link).field());
  }
}
