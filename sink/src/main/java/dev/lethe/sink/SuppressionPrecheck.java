package dev.lethe.sink;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.masking.RecordShaper;
import dev.lethe.record.AvroCells;
import dev.lethe.record.AvroLayout;
import dev.lethe.record.MaskedFormat;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RowJudge;
import dev.lethe.suppression.SuppressionIndex;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells from a masked record's key fields alone that it is no suppressed person's. */
final class SuppressionPrecheck {
  /** An id column. Where it is null, the type's links decide, if it has any here. */
  private record Id(int field, boolean hasLinks) {}

  private final SuppressionIndex index;
  private final IdentifierForms terms;
  private final RowJudge judge;
  private final RecordShaper shaper;
  private final List<Field> fields;
  private final AvroLayout layout;
  private final List<FieldPath> paths;
  private final int[] places;
  private final int fieldsNeeded;
  private final Id[] ids;
  private final boolean idsDecide;

  SuppressionPrecheck(StreamedTable table, SuppressionIndex index, RowJudge judge) {
    Contract contract = table.contract();
    List<KeyColumn> keys = judge.columns();
    this.index = index;
    this.terms = new IdentifierForms(table.deployment());
    this.judge = judge;
    this.shaper = RecordShaper.storing(contract, table.deployment().keys());
    this.fields = contract.storedFields();
    this.layout = new AvroLayout(new MaskedFormat(contract).schema());
    this.paths = judge.paths();
    List<String> names = fields.stream().map(Field::name).toList();
    this.places = paths.stream().mapToInt(path -> names.indexOf(path.first())).toArray();
    this.fieldsNeeded = Arrays.stream(places).max().orElse(-1) + 1;
    this.ids =
        IntStream.range(0, keys.size())
            .filter(i -> keys.get(i).isId())
            .mapToObj(i -> new Id(places[i], table.scope().hasLinks(keys.get(i).type())))
            .toArray(Id[]::new);
    this.idsDecide =
        judge.textColumns().isEmpty()
            && KeyColumn.idsDecide(keys)
            && Arrays.stream(ids).allMatch(id -> layout.kind(id.field()) == AvroLayout.Kind.TEXT);
  }

  AvroCells keys(byte[] masked) {
    return layout.readFirst(masked, fieldsNeeded);
  }

  /** Lifts and holds only ever spare people, so they need not be asked about. */
  boolean isClear(AvroCells cells) {
    if (idsDecide && idsAreClear(cells)) {
      return true;
    }
    List<@Nullable Object> keys = new ArrayList<>(places.length);
    for (int i = 0; i < places.length; i++) {
      Field field = fields.get(places[i]);
      Object value = shaper.value(field, cells.value(places[i]));
      keys.add(paths.get(i).valueIn(Collections.singletonMap(field.name(), value)));
    }
    return judge.judgeArrival(keys, Instant.MIN, index) == null;
  }

  private boolean idsAreClear(AvroCells cells) {
    for (Id id : ids) {
      int field = id.field();
      if (cells.isNull(field)
          ? id.hasLinks()
          : !terms.isNobodysId(cells.bytes(), cells.start(field), cells.length(field), index)) {
        return false;
      }
    }
    return true;
  }
}
