package dev.lethe.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Refusal;
import dev.lethe.profile.ProfileReader;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.SubjectType;
import dev.lethe.store.Store;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.HashOnly;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.SubjectRefs;
import dev.lethe.subject.TableScope;
import dev.lethe.subject.Term;
import dev.lethe.table.Compute;
import dev.lethe.table.Connectors;
import dev.lethe.table.OldData;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Table;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The addresses and numbers that are people's own in any row that their id reaches, old ones too.
 */
final class OwnContacts {
  private static final int MOST_CANDIDATES = 100;
  private static final Pattern EMAIL_COLUMN = Pattern.compile("(?i)mail");
  private static final Pattern PHONE_COLUMN =
      Pattern.compile("(?i)phone|mobile|msisdn|(?<![a-z])(tel|cell)");

  private final Deployment deployment;
  private final SubjectType type;
  private final IdentifierForms terms;

  OwnContacts(Deployment deployment, SubjectType type) {
    this.deployment = deployment;
    this.type = type;
    this.terms = new IdentifierForms(deployment);
  }

  static boolean isValueOf(SubjectType.Link link, Fact fact) {
    return link.isContact() && !link.keep() && link.match().name().equals(fact.kind().name());
  }

  /** A guest who shares one of a person's links has other links of their own, so only ids count. */
  List<Fact> read(SubjectMatcher people, BiConsumer<TableScope, String> unread) {
    SubjectMatcher byId =
        new SubjectMatcher() {
          @Override
          public List<SubjectRef> owners(Term term, @Nullable Instant rowTime) {
            return term.kind().isEmpty() && term.type().equals(type.name())
                ? people.owners(term, rowTime)
                : List.of();
          }

          // People who are known by digests have no hints of their own.
          @Override
          public boolean mayOwn(byte[] text, int start, int length) {
            if (!people.mayOwn(text, start, length)) {
              return false;
            }
            String id = new String(text, start, length, UTF_8);
            return id.equals(HashOnly.MARK.text())
                || !owners(new Term(type.name(), "", id), null).isEmpty();
          }
        };
    return ProfileReader.read(deployment, type, byId, unread).stream()
        .filter(Fact::isSure)
        .toList();
  }

  /** The table in which a fact was read, unless its contract has gone since. */
  Optional<TableScope> tableOf(Fact fact) {
    return deployment.tables().stream()
        .filter(
            table ->
                fact.columns().stream().anyMatch(column -> column.startsWith(table.name() + ".")))
        .max(Comparator.comparingInt(table -> table.name().length()));
  }

  /** The column there, whether or not the contract declares it. */
  Deployment.Origin columnOf(Fact fact) {
    TableScope table = tableOf(fact).orElseThrow();
    return column(table, fact.columns().get(0).substring(table.name().length() + 1));
  }

  private static Deployment.Origin column(TableScope table, String path) {
    Field field =
        table
            .contract()
            .allFields()
            .filter(one -> one.isCalled(path))
            .findFirst()
            .orElseGet(
                () ->
                    new Field(
                        path,
                        path,
                        FieldType.Primitive.STRING,
                        false,
                        false,
                        Optional.empty(),
                        table.contract().location()));
    return new Deployment.Origin(table, List.of(field));
  }

  /** The columns of a table that its contract shows to hold such values beside an id. */
  List<Deployment.Origin> declaredIn(TableScope table, SubjectType.Link link) {
    if (!table.hasIdOf(type) || !link.isContact() || link.keep()) {
      return List.of();
    }
    Pattern name = link.match() == SubjectType.Match.EMAIL ? EMAIL_COLUMN : PHONE_COLUMN;
    return Stream.of(
            Stream.concat(table.keyColumns().stream(), deployment.linkSources(table).stream())
                .filter(key -> link.equals(key.link()))
                .map(KeyColumn::field),
            table
                .contract()
                .visibleFields()
                .filter(
                    field ->
                        field.type() == FieldType.Primitive.STRING
                            && name.matcher(field.path()).find()))
        .flatMap(fields -> fields)
        .distinct()
        .map(field -> new Deployment.Origin(table, List.of(field)))
        .toList();
  }

  /** For each of these values, the ids whose own it is or was. */
  SetMultimap<String, String> ids(SubjectType.Link link, Collection<String> values) {
    SetMultimap<String, String> beside = HashMultimap.create();
    for (TableScope table : deployment.tables()) {
      try {
        if (table.hasIdOf(type)) {
          search(table, link, values, beside);
        }
      } catch (Refusal | UncheckedIOException unreadable) {
        // The table's own outcome keeps the request open, and the proof then looks for the value.
      }
    }
    KnownPeople candidates = new KnownPeople(type, terms);
    Function<String, SubjectRef> subject = id -> SubjectRefs.of(deployment.keys(), type.name(), id);
    beside.values().forEach(id -> candidates.addId(subject.apply(id), List.of(id)));
    if (beside.isEmpty()) {
      return beside;
    }
    List<Fact> facts = read(KnownPeople.together(List.of(candidates)), (table, why) -> {});
    SetMultimap<SubjectRef, Term> own = HashMultimap.create();
    facts.stream()
        .filter(fact -> isValueOf(link, fact))
        .forEach(fact -> own.putAll(fact.subject(), terms.ofLink(type, link, fact.value())));
    beside
        .entries()
        .removeIf(
            found ->
                Collections.disjoint(
                    own.get(subject.apply(found.getValue())),
                    terms.ofLink(type, link, found.getKey())));
    SetMultimap<String, Guests.Guest> guests =
        new Guests(deployment, type).having(link, beside.keySet());
    SetMultimap<SubjectRef, String> names = names(facts);
    beside
        .entries()
        .removeIf(
            found ->
                guests.get(found.getKey()).stream()
                    .anyMatch(
                        guest -> mayBeAsking(guest, names.get(subject.apply(found.getValue())))));
    return beside;
  }

  // Somebody who ordered for a friend must not be erased at the friend's request.
  private static boolean mayBeAsking(Guests.Guest guest, Set<String> names) {
    return guest.party().hasOtherNameThan(names)
        || (guest.isBesideIds() && (names.isEmpty() || guest.party().values().isEmpty()));
  }

  static SetMultimap<SubjectRef, String> names(Iterable<Fact> facts) {
    SetMultimap<SubjectRef, String> names = HashMultimap.create();
    for (Fact fact : facts) {
      if (fact.kind() == Fact.Kind.NAME) {
        names.put(fact.subject(), fact.value());
      }
    }
    return names;
  }

  private void search(
      TableScope scope,
      SubjectType.Link link,
      Collection<String> values,
      SetMultimap<String, String> beside) {
    Table table = Connectors.open(deployment, scope);
    Snapshot now = table.current().orElse(null);
    if (now == null) {
      return;
    }
    Stream<Deployment.Origin> sampled =
        Maps.filterValues(ValueKinds.of(now), kind -> kind.name().equals(link.match().name()))
            .keySet()
            .stream()
            .map(path -> column(scope, path));
    List<LinkSource> columns =
        Stream.concat(declaredIn(scope, link).stream(), sampled)
            .distinct()
            .map(column -> new LinkSource(deployment, type, link, column))
            .toList();
    if (columns.isEmpty()) {
      return;
    }
    BiConsumer<String, String> note =
        (value, id) -> {
          if (beside.get(value).size() < MOST_CANDIDATES) {
            beside.put(value, id);
          }
        };
    columns.forEach(column -> column.idsBeside(now, now.splits(), values, note));
    OldData old = table.writer(Compute.NONE).oldData(scope);
    for (Store.Item file : old.formerFiles(now)) {
      try {
        OldData.LooseFile loose = old.open(now, file);
        columns.forEach(
            column -> column.idsBeside(loose.view(), List.of(loose.split()), values, note));
      } catch (Refusal | UncheckedIOException noRows) {
        // A checksum, or a file that is torn or has gone meanwhile.
      }
    }
  }
}
