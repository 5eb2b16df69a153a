package dev.lethe.search;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.contract.Masking;
import dev.lethe.ledger.Reason;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Connectors;
import dev.lethe.table.TableMarks;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Judges whether finding nothing in a table can be believed. */
public final class CoverageCheck {
  /** What stands in the way in one table, and what a reader of the evidence should know. */
  public record Assessment(List<Obstacle> obstacles, List<String> notes) {
    public Assessment() {
      this(new ArrayList<>(), new ArrayList<>());
    }

    public void block(Reason reason, String why) {
      obstacles.add(new Obstacle(reason, why));
    }

    public void note(String text) {
      notes.add(text);
    }
  }

  /**
   * What is known of the people who are looked for.
   *
   * @param idsLookHashed whether their ids have the shape of a digest even in clear
   * @param otherSalt whether they are known only by digests that were made without today's salt
   * @param digestsLost whether they are known only by digests that the topic no longer has
   * @param hashedLinks the links of which only a hash was learnt
   * @param failedLinks for each link whose source could not be read, why
   */
  public record Knowledge(
      SubjectType type,
      boolean idsLookHashed,
      boolean otherSalt,
      boolean digestsLost,
      Set<String> hashedLinks,
      Map<String, String> failedLinks) {}

  private final Deployment deployment;
  private final Map<String, Findings> tables;
  private final HashProof proof;

  /** {@code tables} has the findings of each table that could be read, link sources among them. */
  public CoverageCheck(Deployment deployment, Map<String, Findings> tables) {
    this.deployment = deployment;
    this.tables = tables;
    this.proof = new HashProof(deployment, tables.values());
  }

  /** What would hide anyone from a search by digests, which needs no link source. */
  public Optional<String> keyProblem(Findings found, List<Knowledge> types) {
    Assessment assessment = new Assessment();
    for (Knowledge people : types) {
      SubjectType type = people.type();
      neededColumns(found, type).forEach(column -> assessKey(found, column, people, assessment));
      found.layout().mismatch(type).ifPresent(assessment.obstacles()::add);
      if (!found.layout().scope().textColumns().isEmpty()) {
        assessDigests(people, assessment);
      }
    }
    return assessment.obstacles().stream().map(Obstacle::note).findFirst();
  }

  public Assessment assess(Findings found, Knowledge people) {
    Assessment assessment = new Assessment();
    for (KeyColumn column : neededColumns(found, people.type())) {
      assessKey(found, column, people, assessment);
      SubjectType.Link link = column.link();
      if (link != null) {
        assessLink(found, column, link, people, assessment);
      }
    }
    TableScope scope = found.layout().scope();
    if (!scope.textColumns().isEmpty()) {
      people
          .type()
          .links()
          .forEach(link -> assessSource(link, people, assessment, new HashSet<>()));
    }
    found.layout().mismatch(people.type()).ifPresent(assessment.obstacles()::add);
    return assessment;
  }

  // Where every row has an id, the links decide nothing.
  private static List<KeyColumn> neededColumns(Findings found, SubjectType type) {
    List<KeyColumn> columns = found.layout().scope().keyColumns(type);
    List<KeyColumn> ids = columns.stream().filter(KeyColumn::isId).toList();
    return ids.isEmpty() || found.typesWithoutId.contains(type.name()) ? columns : ids;
  }

  private static void assessDigests(Knowledge people, Assessment into) {
    if (people.digestsLost()) {
      into.block(
          Reason.IDS_LOST,
          "The suppressions topic has lost some erased people, so they cannot be looked"
              + " for. Restore it, or send their ids in a new request.");
    }
  }

  /** What would hide someone in a place that is no table, and has no findings of its own. */
  public static void assessPeople(Deployment deployment, Knowledge people, Assessment assessment) {
    assessDigests(people, assessment);
    for (SubjectType.Link link : people.type().links()) {
      for (Deployment.Origin origin : deployment.origins(link)) {
        TableScope source = origin.table();
        String why = people.failedLinks().get(link.name());
        if (why == null
            && source.contract().enabled()
            && Connectors.open(deployment, source).current().isEmpty()) {
          why = "That table is missing.";
        }
        if (why != null) {
          assessment.block(Reason.LINK_SOURCE, cannotLearn(link, origin) + why);
        }
      }
    }
  }

  private void assessKey(Findings found, KeyColumn column, Knowledge people, Assessment into) {
    assessDigests(people, into);
    TableLayout layout = found.layout();
    boolean notAddedYet =
        !layout.has(column.field())
            && !layout.mayBeRenamed(column.field())
            && layout.usableColumns().stream()
                .anyMatch(
                    other ->
                        other.type().equals(column.type()) && (other.isId() || !column.isId()));
    if (!notAddedYet) {
      layout.obstacle(column).ifPresent(why -> into.block(Reason.KEY_COLUMN, why));
      assessForms(found, column, people, into);
    }
  }

  private void assessForms(Findings found, KeyColumn column, Knowledge people, Assessment into) {
    ColumnForms forms = found.forms(column);
    String name = "The column " + column.field().path();
    if (TableMarks.hasOtherTokens(found.snapshot(), deployment.keys())) {
      into.block(
          Reason.WRONG_KEY,
          "The table was written under another token key. Restore token.key from your"
              + " backup.");
    }
    if (forms.locked) {
      into.block(
          Reason.WRONG_KEY,
          name
              + " holds ciphertexts that our key does not open. Restore encryption.key from"
              + " your backup.");
    }
    if (column.isJoined() && (forms.ourTokens || !forms.foreignHashes.isEmpty())) {
      into.block(
          Reason.KEY_COLUMN,
          name
              + " holds hashes, and a key of several columns or of words cannot be matched by"
              + " those.");
      return;
    }
    boolean couldBeTheIds = column.isId() && people.idsLookHashed();
    if (forms.otherDigests && !couldBeTheIds) {
      into.block(
          Reason.HASH_SCHEMES_DIFFER,
          name + " holds digests that are neither our tokens nor lower-case SHA-256.");
    } else if (forms.clear) {
      into.note(name + " is declared hashed, and holds values in clear. Both forms were searched.");
    }
    boolean plainIds = couldBeTheIds && !column.field().isMaskedBy(Masking.Strategy.HASH);
    if (!forms.foreignHashes.isEmpty()
        && !plainIds
        && proof.scheme(forms) == HashProof.Scheme.UNKNOWN) {
      assessSalt(name, into);
    }
    if (!forms.foreignHashes.isEmpty()
        && !plainIds
        && proof.scheme(forms) != HashProof.Scheme.TOKEN
        && people.otherSalt()) {
      into.block(
          Reason.WRONG_SALT,
          name
              + " holds salted hashes, and some people were erased before the salt was what"
              + " it is now. Send their ids in a new request.");
    }
  }

  private void assessSalt(String name, Assessment into) {
    if (deployment.settings().salt().isEmpty()) {
      into.block(
          Reason.NO_SALT, name + " holds another program's hashes. Set existing_hashes.salt.");
    } else if (proof.isSaltProven()) {
      into.note(
          name
              + " holds hashes of no value that was seen in clear. The salt was proven on"
              + " another column.");
    } else if (proof.wasTested()) {
      into.block(
          Reason.WRONG_SALT,
          name
              + " holds hashes that the salt gives for no clear value in the lake. Check"
              + " existing_hashes.salt.");
    } else {
      into.note("The salt is untested: no table holds in clear what another holds hashed.");
    }
  }

  /** Whether a link could be learnt, and with it each link on the way to its source. */
  private void assessSource(
      SubjectType.Link link, Knowledge people, Assessment into, Set<SubjectType.Link> seen) {
    if (seen.add(link)) {
      deployment.origins(link).forEach(origin -> assessSource(link, origin, people, into, seen));
    }
  }

  private void assessSource(
      SubjectType.Link link,
      Deployment.Origin origin,
      Knowledge people,
      Assessment into,
      Set<SubjectType.Link> seen) {
    Findings source = tables.get(origin.table().name());
    String cannot = cannotLearn(link, origin);
    String failure = people.failedLinks().get(link.name());
    if (failure != null || (source == null && origin.table().contract().enabled())) {
      into.block(
          Reason.LINK_SOURCE,
          cannot + requireNonNullElse(failure, "That table is missing or unreadable."));
    }
    if (source == null) {
      return;
    }
    Assessment ofSource = new Assessment();
    boolean chained = !origin.table().hasIdOf(people.type());
    origin.table().keyColumns(people.type()).stream()
        .filter(key -> key.isId() || (chained && !link.equals(key.link())))
        .forEach(key -> assessKey(source, key, people, ofSource));
    if (people.hashedLinks().contains(link.name())) {
      assessForms(source, origin.as(people.type(), link), people, ofSource);
    }
    ofSource
        .obstacles()
        .forEach(obstacle -> into.block(obstacle.reason(), cannot + obstacle.note()));
    if (chained) {
      origin
          .upstream(people.type(), link)
          .forEach(before -> assessSource(before, people, into, seen));
    }
  }

  private static String cannotLearn(SubjectType.Link link, Deployment.Origin origin) {
    return "The link " + link.name() + " cannot be learnt from " + origin.table().name() + ". ";
  }

  private void assessLink(
      Findings found, KeyColumn column, SubjectType.Link link, Knowledge people, Assessment into) {
    assessSource(link, people, into, new HashSet<>());
    deployment
        .origins(link)
        .forEach(origin -> assessSchemes(found, column, link, origin, people, into));
  }

  private void assessSchemes(
      Findings found,
      KeyColumn column,
      SubjectType.Link link,
      Deployment.Origin origin,
      Knowledge people,
      Assessment into) {
    Findings source = tables.get(origin.table().name());
    if (source != null && people.hashedLinks().contains(link.name())) {
      KeyColumn learnt = origin.as(people.type(), link);
      Set<HashProof.Scheme> there = schemes(found.forms(column));
      Set<HashProof.Scheme> both = new HashSet<>(schemes(source.forms(learnt)));
      both.addAll(there);
      if (!there.isEmpty() && both.size() > 1) {
        into.block(
            Reason.HASH_SCHEMES_DIFFER,
            "The link "
                + link.name()
                + " is hashed one way in "
                + origin.table().name()
                + " and another way here. Learn it from a clear or encrypted column.");
      }
    }
  }

  private Set<HashProof.Scheme> schemes(ColumnForms forms) {
    Set<HashProof.Scheme> schemes = EnumSet.noneOf(HashProof.Scheme.class);
    if (forms.ourTokens) {
      schemes.add(HashProof.Scheme.TOKEN);
    }
    if (!forms.foreignHashes.isEmpty()) {
      schemes.add(
          proof.scheme(forms) == HashProof.Scheme.TOKEN
              ? HashProof.Scheme.TOKEN
              : HashProof.Scheme.SALT);
    }
    return schemes;
  }
}
