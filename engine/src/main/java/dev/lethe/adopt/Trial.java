package dev.lethe.adopt;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import dev.lethe.contract.Field;
import dev.lethe.fault.Refusal;
import dev.lethe.link.IdColumns;
import dev.lethe.link.LinkResolver;
import dev.lethe.profile.ProfileReader;
import dev.lethe.profile.Screen;
import dev.lethe.profile.SealedProfiles;
import dev.lethe.proof.Proof;
import dev.lethe.proof.ProofFindings;
import dev.lethe.proof.Site;
import dev.lethe.request.RequestState;
import dev.lethe.request.SealedIds;
import dev.lethe.search.TableLayout;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.store.Listing;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.KeyColumn;
import dev.lethe.subject.TableScope;
import dev.lethe.table.Cluster;
import dev.lethe.table.Snapshot;
import dev.lethe.targets.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One request under some contracts and settings. It reads, and changes and seals nothing. */
final class Trial {
  private final Deployment deployment;
  private final RequestState request;
  private SealedProfiles.Contents known;
  private final IdentifierForms terms;
  private final Job job;
  private final Supplier<Screen> screen;

  private Trial(Deployment deployment, RequestState request, SealedProfiles.Contents known) {
    this.deployment = deployment;
    this.request = request;
    this.known = known;
    this.terms = new IdentifierForms(deployment);
    SubjectType type = deployment.settings().subject(request.request().subjectType());
    this.job =
        Job.ofIds(deployment, terms, request, known.ids(), known, new IdColumns(deployment, type));
    this.screen = Suppliers.memoize(() -> ProofFindings.screenOf(deployment, List.of(job)));
  }

  static Trial of(Deployment deployment, RequestState request) {
    Optional<SealedProfiles.Contents> profile =
        new SealedProfiles(deployment).open(request.request());
    SealedIds.Contents ids =
        new SealedIds(deployment)
            .open(request.request())
            .map(own -> own.with(profile.map(some -> some.ids().links()).orElse(Set.of())))
            .or(() -> profile.map(SealedProfiles.Contents::ids))
            .orElseThrow(
                () ->
                    new Refusal(
                        "Lethe no longer knows this request's people, so it cannot try a"
                            + " declaration on their rows. Send a new request for them, and adopt"
                            + " its findings."));
    Set<Fact> facts = profile.map(SealedProfiles.Contents::facts).orElse(Set.of());
    return new Trial(deployment, request, new SealedProfiles.Contents(ids, facts));
  }

  /** The same request after a change, with the values of any link that is new. */
  Trial under(Deployment changed) {
    Trial next = new Trial(changed, request, known());
    if (next.type().links().size() > type().links().size()) {
      next.learnLinks();
    }
    return next;
  }

  /** The same with all that the eraser would learn of the people from rows that it now reaches. */
  Trial withProfile() {
    Trial next = new Trial(deployment, request, known());
    next.job.learnFacts(
        ProfileReader.read(deployment, type(), next.job, next.job::failedToProfile).stream()
            .collect(groupingBy(Fact::subject)));
    next.learnLinks();
    return next;
  }

  // A job answers only once with what is new.
  private SealedProfiles.Contents known() {
    known = job.unsealedProfile().orElse(known);
    return known;
  }

  private void learnLinks() {
    new LinkResolver(deployment, type())
        .follow(
            () -> job,
            LinkResolver.SharedValues.LEFT_OUT,
            (link, found) -> !job.learn(found).isEmpty());
  }

  /** The different values that the people's profile has. */
  long valuesKnown() {
    return job.profiles().recipe().facts().stream().map(Fact::value).distinct().count();
  }

  Deployment deployment() {
    return deployment;
  }

  Job job() {
    return job;
  }

  SubjectType type() {
    return job.type();
  }

  Screen screen() {
    return screen.get();
  }

  /** The contract of the table at a place, and the copies that lie there. */
  List<TableScope> scopesAt(Place place) {
    return deployment.tablesAndFolders().stream()
        .filter(
            scope ->
                deployment
                    .findPlace(scope)
                    .map(Listing::real)
                    .equals(Optional.of(Listing.real(place))))
        .toList();
  }

  /** What the proof would still see in a site once its contracts had been carried out. */
  List<Proof.Hit> hitsAt(Site site) {
    List<TableScope> scopes = scopesAt(site.place());
    if (scopes.isEmpty()) {
      throw new Refusal("A declaration would read its name as a variable. Rename it.");
    }
    Proof.Result result = new Proof(deployment, Cluster.NONE).search(List.of(job), scopes.get(0));
    if (!result.unsearched().isEmpty()) {
      throw new Refusal(String.join(" ", result.unsearched().values()));
    }
    return result.hits().stream()
        .map(hit -> new Proof.Hit(site, hit.sighting(), hit.rows()))
        .toList();
  }

  /** What erasing the people would leave of a row of this table. */
  UnaryOperator<Map<String, @Nullable Object>> erasure(Snapshot table) {
    List<TableLayout> layouts =
        scopesAt(table.place()).stream()
            .map(scope -> new TableLayout(scope, terms, table, false))
            .toList();
    return row -> {
      Map<String, @Nullable Object> left = row;
      for (TableLayout layout : layouts) {
        left = layout.erased(left, job);
      }
      return left;
    };
  }

  /** The tables and folders of which an erasure would now change more. */
  List<TableScope> widerThan(Trial earlier) {
    Set<List<Object>> old =
        earlier.deployment.tablesAndFolders().stream().map(earlier::reach).collect(toSet());
    return deployment.tablesAndFolders().stream()
        .filter(scope -> scope.isInScopeOf(type()) && !old.contains(reach(scope)))
        .toList();
  }

  private List<Object> reach(TableScope scope) {
    TableScope records = scope.payload().orElse(scope);
    return List.of(
        scope.name(),
        records.keyColumns(type()).stream().map(KeyColumn::describe).toList(),
        records.erasableBy(type()).stream().map(Field::path).toList(),
        scope.textColumns().stream().map(Field::path).toList());
  }

  /** A place as a contract or a copy names it. */
  String spell(Place place) {
    Place lake = deployment.settings().lake();
    return place.startsWith(lake) ? lake.wayTo(place) : place.toString();
  }
}
