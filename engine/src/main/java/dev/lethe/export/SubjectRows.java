package dev.lethe.export;

import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.keys.Opened;
import dev.lethe.profile.Party;
import dev.lethe.profile.Records;
import dev.lethe.record.JsonRecords;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.LookAlike;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.RowJudge;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.TableScope;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes other people's values out of those of a contract's records that are the person's. */
final class SubjectRows {
  private final Deployment deployment;
  private final TableScope scope;
  private final SubjectType type;
  private final SubjectMatcher people;
  private final Set<String> leftOut;
  private final IdentifierForms terms;
  private final RawRecords raw;
  private final RowJudge judge;
  private final List<FieldPath> keyPaths;
  private boolean sawUncomparable;

  SubjectRows(
      Deployment deployment,
      TableScope scope,
      SubjectType type,
      SubjectMatcher people,
      Set<String> leftOut) {
    this.deployment = deployment;
    this.scope = scope;
    this.type = type;
    this.people = people;
    this.leftOut = leftOut;
    this.terms = new IdentifierForms(deployment);
    this.raw = new RawRecords(scope, terms);
    this.judge = new RowJudge(scope, scope.keyColumns(type), terms);
    this.keyPaths = judge.paths().stream().map(FieldPath::folded).toList();
  }

  RawRecords raw() {
    return raw;
  }

  /** A quick test of a table's row, by its key columns. */
  boolean mayBeTheirs(Map<String, @Nullable Object> row) {
    List<@Nullable Object> cells = new ArrayList<>(keyPaths.size());
    for (int i = 0; i < keyPaths.size(); i++) {
      cells.add(keyPaths.get(i).valueIn(row));
      sawUncomparable |= terms.isLocked(judge.columns().get(i).field(), cells.get(i));
    }
    return judge.hasKeyOf(cells, people);
  }

  boolean sawUncomparable() {
    return sawUncomparable;
  }

  List<Map<?, ?>> inPayload(@Nullable Object payload) {
    try {
      return payload instanceof String json
          ? raw.recordsIn(JsonRecords.readValue(json))
          : List.of();
    } catch (Rejection notJson) {
      return List.of();
    }
  }

  /** The record as the person may read it, if it is theirs. */
  Optional<Map<String, @Nullable Object>> of(Map<?, ?> stored) {
    if (!raw.names(raw.key(stored, null), people)) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> record = copy(stored);
    record.keySet().removeIf(name -> name.startsWith("_lethe_"));
    RowJudge.Parties parties = judge.parties(type, field -> raw.value(stored, field), people);
    // Only where the contract encrypts: a ciphertext that was pasted elsewhere may be someone
    // else's.
    for (Field field : scope.contract().visibleFields().toList()) {
      if (field.isMaskedBy(Masking.Strategy.ENCRYPT)) {
        raw.replace(record, field, value -> value instanceof String text ? opened(text) : value);
      }
    }

    for (Field field : hidden(parties.theirs(), parties.others())) {
      raw.replace(
          record,
          field,
          value -> {
            leftOut.addAll(value == null ? List.of() : List.of(field.path()));
            return null;
          });
    }
    // Nothing says whose an undeclared value is, and a nested record is judged by itself.
    record
        .entrySet()
        .removeIf(
            cell ->
                !raw.declares(cell.getKey())
                    && (!raw.recordsIn(cell.getValue()).isEmpty() || describesAnother(cell)));
    if (!parties.others().isEmpty()) {
      record.keySet().removeIf(name -> !raw.declares(name));
    }
    return Optional.of(record);
  }

  /** As a gift's recipient is described, whom no key names. */
  private boolean describesAnother(Map.Entry<String, @Nullable Object> member) {
    return Records.in(Collections.singletonMap(member.getKey(), member.getValue()), null).stream()
        .flatMap(List::stream)
        .filter(
            cell ->
                !cell.role(type.name()).isEmpty() && !Party.isAddressRole(cell.role(type.name())))
        .anyMatch(cell -> ValueKinds.of(cell.name(), cell.value(), false).isPresent());
  }

  private @Nullable String opened(String text) {
    Opened opened = deployment.personKeys().decrypt(text);
    return opened.value() != null || opened.erased() ? opened.value() : text;
  }

  private List<Field> hidden(List<KeyColumn> theirs, List<KeyColumn> others) {
    List<Field> own = scope.erasableBy(type);
    // With two people of one type in a row, no contract says whose the personal columns are.
    // The table that a link is learnt from has a row for each person, whatever other addresses it
    // holds.
    boolean twins =
        others.stream()
            .anyMatch(
                key ->
                    key.type().equals(type)
                        && (key.link() == null || !deployment.isSource(scope, key.link())));
    Stream<Field> ofOtherTypes =
        deployment.settings().subjects().values().stream()
            .filter(other -> !scope.isSamePerson(type, other))
            .flatMap(other -> scope.erasableBy(other).stream())
            .filter(field -> !own.contains(field));
    return Stream.of(
            others.stream().map(KeyColumn::field),
            ofOtherTypes,
            twins ? own.stream() : scope.unownedFields().stream())
        .flatMap(fields -> fields)
        .filter(field -> theirs.stream().noneMatch(key -> key.field().equals(field)))
        .toList();
  }

  /** A copy that can be changed, with every value in a form that JSON has. */
  private static Map<String, @Nullable Object> copy(Map<?, ?> record) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    record.forEach((name, member) -> copy.put(name.toString(), copied(member)));
    return copy;
  }

  private static @Nullable Object copied(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return copy(map);
    }

    if (value instanceof List<?> list) {
      return new ArrayList<>(list.stream().map(SubjectRows::copied).toList());
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return Values.text(bytes);
    }
    return value instanceof LookAlike alike ? alike.value() : value;
  }
}
