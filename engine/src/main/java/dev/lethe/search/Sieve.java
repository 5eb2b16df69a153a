package dev.lethe.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.DeltaTypes;
import dev.lethe.delta.FlatFile;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import dev.lethe.table.RemaskMarks;
import dev.lethe.text.Ascii;
import io.delta.kernel.Snapshot;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads a file's id columns as bytes, and keeps only the rows that need a closer look. For the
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
    this.remasked = RemaskMarks.columns(DeltaSnapshot.of(snapshot));
    this.applies =
        scope.copyOf().isEmpty()
            && judge.textColumns().stream().allMatch(text -> isPlain(snapshot, text))
            && KeyColumn.idsDecide(
                Stream.concat(layout.usableColumns().stream(), links.stream()).toList())
            && columns.stream().allMatch(key -> isPlain(snapshot, key.field()));
  }

  private static boolean isPlain(Snapshot snapshot, Field field) {
    DataType type =
        DeltaTypes.find(snapshot.getSchema(), field.steps()).orElseThrow().getDataType();
    boolean whole = type instanceof LongType || type instanceof IntegerType;
    return field.steps().steps().size() == 1
        && !field.isMaskedBy(Masking.Strategy.ENCRYPT)
        && (type instanceof StringType || (whole && field.masking().isEmpty()));
  }

  boolean applies() {
    return applies;
  }

  /** Empty for a file whose columns it cannot read. Either all its rows are ours, or none. */
  Optional<BitSet> suspects(FlatFile file, boolean ours, Findings found) {
    List<String> texts =
        judge.textColumns().stream().map(text -> text.steps().folded().first()).toList();
    if (!file.reads(columns.stream().map(Sieve::name).toList()) || !file.reads(texts)) {
      return Optional.empty();
    }
    BitSet suspects = new BitSet();
    found.rows = file.rows();
    found.onlyOurRows = ours || file.rows() == 0;
    for (KeyColumn column : columns) {
      ColumnForms forms = found.forms(column);
      boolean ourHashes = ours || remasked.contains(column.field().path());
      boolean hashed = column.field().isMaskedBy(Masking.Strategy.HASH);
      boolean nullIsSuspect = column.isId() && scope.hasLinks(column.type());
      file.select(
          name(column),
          (text, start, length) -> {
            if (Ascii.isDigest(text, start, length) ? forms.wantsHashes(ourHashes) : hashed) {
              forms.see(terms, column.field(), new String(text, start, length, UTF_8), ourHashes);
            }
            return column.isId() && !terms.isNobodysId(text, start, length, wanted);
          },
          nullIsSuspect,
          suspects);
    }
    texts.forEach(
        name ->
            file.select(
                name,
                (text, start, length) -> judge.textMayName(text, start, length, wanted),
                false,
                suspects));
    return Optional.of(suspects);
  }

  private static String name(KeyColumn column) {
    return column.field().steps().folded().first();
  }
}
