package dev.lethe.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ColumnType;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.RemaskMarks;
import dev.lethe.table.Snapshot;
import dev.lethe.text.Ascii;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tests a file's id columns as bytes, and keeps only the rows that need a closer look. For the
 * others, it notes in the findings all that {@link FileSearch} would have noted.
 */
final class Sieve {
  private final TableScope scope;
  private final IdentifierForms terms;
  private final SubjectMatcher wanted;
  private final List<KeyColumn> columns;
  private final boolean applies;
  private final RowJudge judge;
  private final Set<String> remasked;

  /** {@code columns} are the ids, and the columns from which links are learnt. */
  Sieve(
      Snapshot snapshot,
      TableLayout layout,
      List<KeyColumn> columns,
      IdentifierForms terms,
      SubjectMatcher wanted) {
    this.scope = layout.scope();
    this.terms = terms;
    this.wanted = wanted;
    this.columns = columns;
    List<KeyColumn> links = scope.keyColumns().stream().filter(key -> !key.isId()).toList();
    this.judge = layout.judge();
    this.remasked = RemaskMarks.columns(snapshot);
    this.applies =
        scope.copyOf().isEmpty()
            && judge.textColumns().stream().allMatch(text -> isPlain(snapshot, text))
            && KeyColumn.idsDecide(
                Stream.concat(layout.usableColumns().stream(), links.stream()).toList())
            && columns.stream().allMatch(key -> isPlain(snapshot, key.field()));
  }

  private static boolean isPlain(Snapshot snapshot, Field field) {
    ColumnType type = snapshot.schema().find(field.steps()).orElseThrow().type();
    boolean whole = type == ColumnType.Simple.LONG || type == ColumnType.Simple.INTEGER;
    return field.steps().steps().size() == 1
        && !field.isMaskedBy(Masking.Strategy.ENCRYPT)
        && (type == ColumnType.Simple.STRING || (whole && field.masking().isEmpty()));
  }

  boolean applies() {
    return applies;
  }

  /** The tests of one file's key columns. Either all its rows are ours, or none. */
  List<KeyFilter.Probe> keyProbes(boolean ours, Findings found) {
    List<KeyFilter.Probe> probes = new ArrayList<>();
    for (KeyColumn column : columns) {
      ColumnForms forms = found.forms(column);
      boolean ourHashes = ours || remasked.contains(column.field().path());
      boolean hashed = column.field().isMaskedBy(Masking.Strategy.HASH);
      boolean nullIsSuspect = column.isId() && scope.hasLinks(column.type());
      probes.add(
          new KeyFilter.Probe(
              name(column.field()),
              (text, start, length) -> {
                if (Ascii.isDigest(text, start, length) ? forms.wantsHashes(ourHashes) : hashed) {
                  forms.see(
                      terms, column.field(), new String(text, start, length, UTF_8), ourHashes);
                }
                return column.isId() && !terms.isNobodysId(text, start, length, wanted);
              },
              nullIsSuspect));
    }
    return probes;
  }

  /** Those, and the tests of its mentions. */
  List<KeyFilter.Probe> probes(boolean ours, Findings found) {
    List<KeyFilter.Probe> probes = keyProbes(ours, found);
    for (Field field : judge.textColumns()) {
      probes.add(
          new KeyFilter.Probe(
              name(field),
              (text, start, length) -> judge.textMayName(text, start, length, wanted),
              false));
    }
    return probes;
  }

  private static String name(Field field) {
    return field.steps().folded().first();
  }
}
