package dev.lethe.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.lethe.profile.Cell;
import dev.lethe.profile.CellKinds;
import dev.lethe.profile.Party;
import dev.lethe.profile.Records;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Trace;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Snapshot;
import dev.lethe.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges what one record has of the people. Every rule of the proof is here. */
public final class RecordSearch {
  private record Seen(Cell cell, Trace trace) {}

  private final Sought sought;
  private final @Nullable TableScope scope;
  private final List<TableScope> governing;
  private final List<CellKinds> contracts;
  private final CellKinds kinds;
  private final Map<String, Boolean> numbers = new ConcurrentHashMap<>();

  /** {@code scope} is null where no contract governs, and {@code table} for a loose file. */
  public RecordSearch(Sought sought, @Nullable TableScope scope, @Nullable Snapshot table) {
    this.sought = sought;
    this.scope = scope;
    this.governing = sought.governing(scope);
    this.contracts = governing.stream().map(one -> new CellKinds(one, null)).toList();
    this.kinds = new CellKinds(scope, table);
  }

  /**
   * {@code type} is null for maps and lists that no schema describes.
   *
   * @param owners those by whose declared id or link the row goes
   */
  public Set<Sighting> in(Object row, @Nullable ColumnType type, Set<SubjectRef> owners) {
    Set<Sighting> sightings = new HashSet<>();
    Map<Cell, List<Trace>> traced = new HashMap<>();
    for (List<Cell> record : Records.in(row, type)) {
      Map<SubjectRef, List<Seen>> seen = new HashMap<>();
      Map<SubjectRef, List<Cell>> keys = new HashMap<>();
      owners.forEach(owner -> keys.put(owner, new ArrayList<>()));
      for (Cell cell : record) {
        sought
            .idOwners(cell, record)
            .forEach(owner -> keys.computeIfAbsent(owner, same -> new ArrayList<>()).add(cell));
        for (Trace trace : traced.computeIfAbsent(cell, this::traces)) {
          seen.computeIfAbsent(trace.subject(), same -> new ArrayList<>())
              .add(new Seen(cell, trace));
        }
      }
      for (SubjectRef subject : Sets.union(seen.keySet(), keys.keySet())) {
        new Suspect(subject, record, owners.contains(subject), sightings)
            .judge(seen.getOrDefault(subject, List.of()), keys.get(subject));
      }
    }
    return sightings;
  }

  private List<Trace> traces(Cell cell) {
    // A number may be anybody's amount or time, unless its column says what it is.
    if (cell.value() instanceof Boolean
        || (cell.value() instanceof Number
            && cell.inJson().isEmpty()
            && !numbers.computeIfAbsent(cell.name(), sought::mayBeInNumbers))) {
      return List.of();
    }
    byte[] text = cell.text().getBytes(UTF_8);
    List<Trace> traces =
        sought.identifiers.traces(text, null, sought.people, hit -> !stays(cell, hit.key()));
    sought.profiles.find(text).stream().filter(trace -> !isOwnId(cell, trace)).forEach(traces::add);
    return traces;
  }

  /** An id stays on purpose in its declared columns, and so does a link that is kept. */
  private boolean stays(Cell cell, KeyColumn as) {
    if (scope == null || (as.link() != null && as.link().match() != SubjectType.Match.EXACT)) {
      return false;
    }
    return (as.isId() && isInPayload(cell))
        || scope.keyColumns().stream()
            .anyMatch(key -> cell.isIn(key.field()) && scope.isSamePerson(key.type(), as.type()));
  }

  /** An address or a document's number that serves as the person's id stays as any id does. */
  private boolean isOwnId(Cell cell, Trace trace) {
    return scope != null
        && scope.keyColumns().stream()
            .filter(key -> key.isId() && (cell.isIn(key.field()) || isInPayload(cell)))
            .flatMap(key -> sought.terms.inCell(key, cell.value()).stream())
            .anyMatch(term -> sought.people.owners(term, null).contains(trace.subject()));
  }

  /** A payload spells its contract's names in any way, and may have them inside an envelope. */
  private boolean isPayloadsField(Cell cell) {
    String path = RawRecords.plain(cell.inJson());
    return governing.stream()
        .flatMap(one -> one.payload().stream())
        .flatMap(payload -> payload.contract().allFields())
        .anyMatch(
            field ->
                field.type().children().isEmpty()
                    ? path.endsWith(RawRecords.plain(field.path()))
                    : field.personal() && path.contains(RawRecords.plain(field.path())));
  }

  private boolean isInPayload(Cell cell) {
    return governing.stream()
        .anyMatch(one -> one.payload().isPresent() && cell.isIn(one.textColumns().get(0)));
  }

  /** One of the people, against one record that has something of theirs. */
  private final class Suspect {
    private final SubjectRef subject;
    private final SubjectType type;
    private final List<Cell> record;
    private final boolean ownsRow;
    private final Set<Sighting> sightings;
    private final Supplier<List<Party>> parties;

    Suspect(SubjectRef subject, List<Cell> record, boolean ownsRow, Set<Sighting> sightings) {
      this.subject = subject;
      this.type = sought.typeOf(subject);
      this.record = record;
      this.ownsRow = ownsRow;
      this.sightings = sightings;
      this.parties = Suppliers.memoize(() -> Party.in(record, type.name(), kinds::of));
    }

    /** {@code keys} are the cells that have their id, and null if the record does not go by it. */
    void judge(List<Seen> all, @Nullable List<Cell> keys) {
      List<Seen> own = new ArrayList<>();
      for (Seen seen : all) {
        if (isHouseholds(seen)) {
          note(seen, Sighting.Meaning.HOUSEHOLD);
        } else if (isStrong(seen.trace()) || !kinds.isOthers(seen.cell(), type)) {
          own.add(seen);
        }
      }
      List<Trace> traces = Lists.transform(own, Seen::trace);
      boolean isNamed = Trace.name(traces);
      boolean goesByTheirKey = keys != null && (ownsRow || isNamed || !contradicts(traces));
      // Their id in another system may be a stranger's here, but not beside their own street.
      boolean isTheirs =
          goesByTheirKey
              || Trace.identify(traces)
              || (traces.stream().anyMatch(trace -> trace.kind() == Fact.Kind.STREET)
                  && record.stream().anyMatch(cell -> sought.isOtherIdOf(subject, cell)));
      for (Seen seen : own) {
        Trace trace = seen.trace();
        boolean isName =
            trace.weight() == Trace.Weight.FULL_NAME
                || (isNamed && trace.isPartOfAName() && trace.fills());
        if (trace.weight() == Trace.Weight.UNLESS_SHARED) {
          note(seen, isTheirs ? Sighting.Meaning.FINDING : Sighting.Meaning.UNLESS_SHARED);
        } else if (isName) {
          note(seen, isTheirs ? Sighting.Meaning.FINDING : Sighting.Meaning.NAME_ALONE);
        } else if (isStrong(trace)
            || (isTheirs && !trace.isPartOfAName() && trace.kind() != Fact.Kind.ID)) {
          note(seen, Sighting.Meaning.FINDING);
        }
      }
      if (goesByTheirKey) {
        noteOtherValues(requireNonNull(keys), own);
      }
    }

    private boolean isStrong(Trace trace) {
      return trace.weight() == Trace.Weight.ALONE || trace.weight() == Trace.Weight.UNLESS_SHARED;
    }

    /** Whether an address or a number of theirs stands here as that of the record's own person. */
    private boolean isHouseholds(Seen seen) {
      if (!seen.trace().kind().isContact() || !seen.trace().fills() || ownsRow) {
        return false;
      }
      String role = seen.cell().role(type.name());
      Party party = party(role);
      if (!party.of(Fact.Kind.NAME).isEmpty() && !names().isEmpty()) {
        return party.hasOtherNameThan(names());
      }
      // With no name to go by, a row with another id belongs to that id. A guest may be that id.
      if (scope == null || sought.rules.guests().contains(subject)) {
        return false;
      }
      boolean isLink = scope.keyColumns().stream().anyMatch(key -> seen.cell().isIn(key.field()));
      return (role.isEmpty()
              ? isLink || kinds.isMarked(seen.cell())
              : isLink && Party.isAddressRole(role))
          && scope.keyColumns(type).stream()
              .anyMatch(
                  key -> key.isId() && record.stream().anyMatch(cell -> cell.isIn(key.field())));
    }

    /** Whether the record describes somebody else, who has the same id in another system. */
    private boolean contradicts(List<Trace> traces) {
      if (traces.stream()
          .anyMatch(trace -> !trace.isPartOfAName() && trace.kind() != Fact.Kind.ID)) {
        return false;
      }
      Party own = party("");
      List<Party> named =
          parties.get().stream().filter(party -> !party.of(Fact.Kind.NAME).isEmpty()).toList();
      if (!named.isEmpty() && !names().isEmpty()) {
        return named.stream().allMatch(party -> party.hasOtherNameThan(names()));
      }
      return Stream.of(Fact.Kind.EMAIL, Fact.Kind.PHONE, Fact.Kind.BIRTH_DATE, Fact.Kind.DOCUMENT)
          .anyMatch(
              kind -> !own.of(kind).isEmpty() && !sought.profiles.of(subject, kind).isEmpty());
    }

    /** What the scan judges personal beside their id, where no contract has had its say. */
    private void noteOtherValues(List<Cell> keys, List<Seen> own) {
      for (Cell cell : record) {
        boolean isKnown =
            contracts.stream().anyMatch(one -> one.isDeclared(cell))
                || kinds.isMarked(cell)
                || (isInPayload(cell) && isPayloadsField(cell))
                || isMention(cell);
        if (!isKnown
            && !keys.contains(cell)
            && own.stream().noneMatch(seen -> seen.cell().equals(cell) && seen.trace().fills())
            && isOwnRole(cell)) {
          kinds
              .of(cell)
              .ifPresent(kind -> note(cell, Words.of(kind), Sighting.Meaning.FINDING, 0, true));
        }
      }
      keys.forEach(key -> note(key, Words.of(Fact.Kind.ID), Sighting.Meaning.KEY, 0, true));
    }

    private boolean isMention(Cell cell) {
      return governing.stream().flatMap(one -> one.mentions(type).stream()).anyMatch(cell::isIn);
    }

    /** A driver's or an agent's value on their row is that person's. */
    private boolean isOwnRole(Cell cell) {
      String role = cell.role(type.name());
      return role.isEmpty()
          || (Party.isAddressRole(role) && !party(role).hasOtherNameThan(names()));
    }

    private Party party(String role) {
      return parties.get().stream()
          .filter(party -> party.role().equals(role))
          .findFirst()
          .orElse(new Party(role, List.of()));
    }

    private List<String> names() {
      return Lists.transform(sought.profiles.of(subject, Fact.Kind.NAME), Fact::value);
    }

    private void note(Seen seen, Sighting.Meaning meaning) {
      Trace trace = seen.trace();
      note(
          seen.cell(),
          Words.of(trace.kind()),
          meaning,
          trace.kind().isContact() ? trace.value() : 0,
          trace.fills());
    }

    private void note(Cell cell, String kind, Sighting.Meaning meaning, int value, boolean fills) {
      sightings.add(
          new Sighting(cell.column(), cell.inJson(), subject, kind, meaning, value, fills));
    }
  }
}
