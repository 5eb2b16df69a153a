package dev.lethe.search;

import dev.lethe.contract.FieldPath;
import dev.lethe.record.Values;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.TableMarks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Finds out how another program's hashes were made, by looking for a value that is clear in one
 * column and hashed in another. A wrong salt matches nobody, which would look like success.
 */
final class HashProof {
  /** How a column's hashes were shown to be made. */
  enum Scheme {
    TOKEN,
    SALT,
    UNKNOWN
  }

  private final Deployment deployment;
  private final IdentifierForms terms;
  private final Map<String, List<ColumnForms>> byKind = new LinkedHashMap<>();
  private final Map<ColumnForms, Scheme> proven = new HashMap<>();
  private final Set<String> kindsSeenInClear = new HashSet<>();

  HashProof(Deployment deployment, Collection<Findings> tables) {
    this.deployment = deployment;
    this.terms = new IdentifierForms(deployment);
    for (Findings table : tables) {
      for (KeyColumn column : columns(table.layout().scope())) {
        if (!table.forms(column).foreignHashes.isEmpty()) {
          byKind.computeIfAbsent(kind(column), key -> new ArrayList<>()).add(table.forms(column));
        }
      }
    }
    byKind.forEach(this::prove);
  }

  Scheme scheme(ColumnForms column) {
    return proven.getOrDefault(column, Scheme.UNKNOWN);
  }

  boolean isSaltProven() {
    return proven.containsValue(Scheme.SALT);
  }

  /** Whether there were clear values against which a right salt should have shown. */
  boolean wasTested() {
    return !kindsSeenInClear.isEmpty();
  }

  private void prove(String kind, List<ColumnForms> hashed) {
    Map<String, List<ColumnForms>> samples = new HashMap<>();
    hashed.forEach(
        column ->
            column.foreignHashes.forEach(
                hash -> samples.computeIfAbsent(hash, key -> new ArrayList<>()).add(column)));
    for (TableScope table : deployment.tables()) {
      for (KeyColumn column : columns(table)) {
        if (kind(column).equals(kind) && !hashed.stream().allMatch(proven::containsKey)) {
          try {
            Connectors.open(deployment, table)
                .current()
                .ifPresent(snapshot -> compare(snapshot, column, samples, hashed));
          } catch (RuntimeException unreadable) {
            // It might have refuted the salt, so it must not leave it looking merely untested.
            kindsSeenInClear.add(kind);
          }
        }
      }
    }
  }

  private void compare(
      Snapshot snapshot,
      KeyColumn column,
      Map<String, List<ColumnForms>> samples,
      List<ColumnForms> hashed) {
    FieldPath path = column.field().steps().folded();
    List<String> columns = List.of(path.first(), Schema.INGESTED_AT);
    boolean sinkWritesHere =
        TableMarks.of(snapshot)
            .filter(marks -> marks.tokenKey().equals(deployment.keys().token().fingerprint()))
            .isPresent();
    BiConsumer<String, Scheme> note =
        (hash, scheme) ->
            samples
                .getOrDefault(hash, List.of())
                .forEach(found -> proven.putIfAbsent(found, scheme));
    for (Split file : snapshot.splits()) {
      if (hashed.stream().allMatch(proven::containsKey)) {
        return;
      }
      snapshot.readRows(
          file,
          columns,
          KeyFilter.ALL_ROWS,
          (row, number) -> {
            Object value = terms.identifying(column.field(), path.valueIn(row));
            if (value != null && !IdentifierForms.isHash(value)) {
              kindsSeenInClear.add(kind(column));
              terms
                  .existingHash(Values.text(value))
                  .ifPresent(hash -> note.accept(hash, Scheme.SALT));
              note.accept(terms.token(value), Scheme.TOKEN);
            } else if (value != null && sinkWritesHere && row.get(Schema.INGESTED_AT) != null) {
              note.accept((String) value, Scheme.TOKEN);
            }
          });
    }
  }

  private List<KeyColumn> columns(TableScope table) {
    return Stream.concat(table.keyColumns().stream(), deployment.linkSources(table).stream())
        .distinct()
        .toList();
  }

  private static String kind(KeyColumn column) {
    return column.type().name() + "/" + column.kind();
  }
}
