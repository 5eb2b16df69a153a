package dev.lethe.profile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Encryption;
import dev.lethe.scan.Kind;
import dev.lethe.search.TableSearch;
import dev.lethe.settings.SubjectType;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.Phrases;
import dev.lethe.subject.RawRecords;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ColumnType;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.OldData;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import dev.lethe.table.Table;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads what people's own rows say of them, in the old versions that remain too. A row of theirs
 * can also describe others, such as a gift's recipient, and an old row can be of an earlier holder
 * of the id. So a description counts only if it agrees with the surest that has a name.
 */
public final class ProfileReader {
  private static final int MOST_PARTIES = 10_000;

  /** How surely a row describes its person, the surest first. */
  private enum Source {
    HOME,
    CURRENT,
    OLD
  }

  /** {@code isMarked} if the contract calls one of the party's columns personal. */
  private record Seen(Source source, String table, Party party, boolean isMarked) {}

  private final Deployment deployment;
  private final SubjectType type;
  private final SubjectMatcher people;
  private final Map<SubjectRef, Set<Seen>> seen = new ConcurrentHashMap<>();

  private ProfileReader(Deployment deployment, SubjectType type, SubjectMatcher people) {
    this.deployment = deployment;
    this.type = type;
    this.people = people;
  }

  /** {@code failed} is told of each table that could not be read, and why. */
  public static List<Fact> read(
      Deployment deployment,
      SubjectType type,
      SubjectMatcher people,
      BiConsumer<TableScope, String> failed) {
    ProfileReader reader = new ProfileReader(deployment, type, people);
    deployment.tables().parallelStream()
        .filter(scope -> !scope.keyColumns(type).isEmpty())
        .forEach(
            scope -> {
              try {
                reader.read(scope);
              } catch (RuntimeException failure) {
                failed.accept(scope, Faults.describe(failure));
              }
            });
    List<Fact> facts = new ArrayList<>();
    reader.seen.forEach((subject, parties) -> facts.addAll(reader.facts(subject, parties)));
    return facts;
  }

  private void read(TableScope scope) {
    Table table = Connectors.open(deployment, scope);
    Snapshot now = table.current().orElse(null);
    if (now == null) {
      return;
    }
    CellKinds kinds = new CellKinds(scope, now);
    TableSearch search = new TableSearch(deployment, scope, people, false);
    boolean isHome =
        deployment.linkSources(scope).stream()
                .anyMatch(key -> key.type().equals(type) && !requireNonNull(key.link()).keep())
            || RawRecords.plain(scope.name())
                .matches("(dim)?" + Pattern.quote(RawRecords.plain(type.name())) + "s?");
    read(search, now, now.splits(), scope, kinds, isHome ? Source.HOME : Source.CURRENT);
    OldData old = table.writer(Compute.NONE).oldData(scope);
    for (Store.Item file : old.formerFiles(now)) {
      try {
        OldData.LooseFile loose = old.open(now, file);
        read(search, loose.view(), List.of(loose.split()), scope, kinds, Source.OLD);
      } catch (Refusal | UncheckedIOException noRows) {
        // A checksum, or a file that is torn or has gone meanwhile.
      }
    }
  }

  private void read(
      TableSearch search,
      Snapshot snapshot,
      List<Split> files,
      TableScope scope,
      CellKinds kinds,
      Source source) {
    ColumnType whole = snapshot.schema().root().type();
    Doubts doubts = new Doubts(deployment, scope, type);
    search.forEachOwnRow(
        snapshot,
        files,
        (row, owners) -> {
          // With two of the people in a row, nothing says whose its values are.
          if (owners.size() != 1) {
            return;
          }
          Set<Seen> parties =
              seen.computeIfAbsent(
                  Iterables.getOnlyElement(owners), same -> ConcurrentHashMap.newKeySet());
          Function<Cell, String> roles = doubts.rolesIn(row, people);
          for (List<Cell> record : Records.in(row, whole)) {
            List<Cell> own =
                record.stream()
                    .filter(cell -> !kinds.isOthers(cell, type))
                    .map(cell -> opened(scope, cell))
                    .toList();
            for (Party party :
                Party.in(
                    own,
                    roles,
                    cell ->
                        kinds
                            .of(cell)
                            .filter(
                                kind ->
                                    kind != Kind.ADDRESS
                                        || kinds.isMarked(cell)
                                        || !kinds.isDeclared(cell)))) {
              boolean isMarked =
                  own.stream()
                      .anyMatch(
                          cell -> kinds.isMarked(cell) && roles.apply(cell).equals(party.role()));
              parties.add(
                  new Seen(
                      source,
                      scope.name(),
                      party.role().isEmpty() ? withOtherId(party, own, scope) : party,
                      isMarked));
            }
          }
          if (parties.size() > MOST_PARTIES) {
            throw new Refusal(
                "One person's rows have over the limit of 10,000 different names and addresses."
                    + " Check that the id is one person's.");
          }
        });
  }

  /** A row that a link reaches in another system has the id that they go by there. */
  private Party withOtherId(Party party, List<Cell> record, TableScope scope) {
    List<Party.Value> values = new ArrayList<>(party.values());
    for (Cell cell :
        scope.hasIdOf(type) || scope.payload().isPresent() ? List.<Cell>of() : record) {
      if (RawRecords.plain(cell.name()).equals(RawRecords.plain(type.name()) + "id")) {
        values.add(new Party.Value(Fact.Kind.ID, cell.text(), List.of(cell.column())));
      }
    }
    return new Party(party.role(), values);
  }

  // Only where the contract encrypts: a ciphertext that was pasted elsewhere may be someone else's.
  private Cell opened(TableScope scope, Cell cell) {
    if (cell.value() instanceof String text
        && text.startsWith(Encryption.MARK)
        && scope
            .contract()
            .allFields()
            .anyMatch(field -> field.isMaskedBy(Masking.Strategy.ENCRYPT) && cell.isIn(field))) {
      return new Cell(
          cell.column(),
          cell.inJson(),
          cell.name(),
          requireNonNullElse(deployment.personKeys().decrypt(text).value(), text));
    }
    return cell;
  }

  private List<Fact> facts(SubjectRef subject, Set<Seen> all) {
    List<Seen> surestFirst =
        all.stream()
            .sorted(
                Comparator.comparing((Seen one) -> !one.party.role().isEmpty())
                    .thenComparing(Seen::source)
                    .thenComparing(Seen::table))
            .toList();
    Optional<Source> surest =
        surestFirst.stream()
            .filter(one -> one.party.role().isEmpty() && !one.party.of(Fact.Kind.NAME).isEmpty())
            .map(Seen::source)
            .findFirst();
    Set<String> names = new HashSet<>();
    Map<List<Object>, Fact> facts = new LinkedHashMap<>();
    for (Seen one : surestFirst) {
      Party party = one.party;
      boolean isNamed = !party.of(Fact.Kind.NAME).isEmpty();
      boolean isTheirs =
          party.role().isEmpty()
              ? surest.equals(Optional.of(one.source)) || !party.hasOtherNameThan(names)
              : isNamed && party.of(Fact.Kind.NAME).stream().anyMatch(name -> isAmong(name, names));
      boolean mayBeTheirs = Doubts.isDoubt(party.role()) && (!isNamed || names.isEmpty());
      for (Party.Value value : party.values()) {
        boolean isSure =
            isTheirs
                || (mayBeTheirs && spellsAName(value, names))
                || (!isNamed
                    && value.kind() == Fact.Kind.STREET
                    && Party.isAddressRole(party.role()));
        if (isSure || (mayBeTheirs && one.isMarked)) {
          List<String> columns =
              value.columns().stream().map(column -> one.table + "." + column).toList();
          facts.merge(
              List.of(value.kind(), value.text()),
              new Fact(
                  type.name(),
                  subject,
                  value.kind(),
                  value.text(),
                  columns,
                  isSure && value.kind() != Fact.Kind.ID),
              (first, next) -> first.isSure() || !next.isSure() ? first : next);
        }
      }
      names.addAll(isTheirs ? party.of(Fact.Kind.NAME) : List.of());
    }
    return List.copyOf(facts.values());
  }

  /**
   * As maria.lindqvist@ does, whatever its column is called. A spouse's has only the family's name.
   */
  private static boolean spellsAName(Party.Value value, Set<String> names) {
    String mailbox = String.join("", Phrases.of(StringUtils.substringBefore(value.text(), "@")));
    return value.kind() == Fact.Kind.EMAIL
        && names.stream()
            .map(Phrases::of)
            .anyMatch(words -> words.size() > 1 && words.stream().allMatch(mailbox::contains));
  }

  private static boolean isAmong(String name, Set<String> names) {
    return names.stream().anyMatch(known -> Phrases.of(known).containsAll(Phrases.of(name)));
  }
}
