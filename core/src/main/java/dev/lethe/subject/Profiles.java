package dev.lethe.subject;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What some people's own rows say of them, beyond their ids and links. It never prints. */
public final class Profiles {
  public static final Profiles NONE = of(List.of(), List.of());

  /** All of it as a plain value, for another process. */
  public record Recipe(List<Fact> facts, List<Fact> links) {
    public Profiles profiles() {
      return of(facts, links);
    }
  }

  private final Recipe recipe;
  private final Supplier<ProfileIndex> index;
  private final Supplier<Map<SubjectRef, List<Fact>>> bySubject;
  private final Predicate<Fact> isWanted;

  private Profiles(
      Recipe recipe,
      Supplier<ProfileIndex> index,
      Supplier<Map<SubjectRef, List<Fact>>> bySubject,
      Predicate<Fact> isWanted) {
    this.recipe = recipe;
    this.index = index;
    this.bySubject = bySubject;
    this.isWanted = isWanted;
  }

  /** {@code links} are those of the facts that are also values of a link, and are found as such. */
  public static Profiles of(List<Fact> facts, List<Fact> links) {
    return new Profiles(
        new Recipe(facts, links),
        Suppliers.memoize(() -> new ProfileIndex(facts, Set.copyOf(links)::contains)),
        Suppliers.memoize(() -> facts.stream().collect(groupingBy(Fact::subject))),
        fact -> true);
  }

  public static Profiles together(Collection<Profiles> groups) {
    if (groups.size() == 1) {
      return groups.iterator().next();
    }
    List<Recipe> all = groups.stream().map(Profiles::recipe).toList();
    return of(
        all.stream().flatMap(one -> one.facts().stream()).toList(),
        all.stream().flatMap(one -> one.links().stream()).toList());
  }

  public Recipe recipe() {
    return new Recipe(recipe.facts().stream().filter(isWanted).toList(), recipe.links());
  }

  public Profiles only(Predicate<Fact> test) {
    return isEmpty() ? this : new Profiles(recipe, index, bySubject, isWanted.and(test));
  }

  public boolean isEmpty() {
    return recipe.facts().isEmpty();
  }

  public List<Fact> of(SubjectRef subject, Fact.Kind kind) {
    return bySubject.get().getOrDefault(subject, List.of()).stream()
        .filter(fact -> fact.kind() == kind)
        .toList();
  }

  /** False only if this UTF-8 text has nothing by which a record could be known as someone's. */
  public boolean mayOccurIn(byte[] text, int start, int length) {
    return !isEmpty() && index.get().mayOccurIn(text, start, length);
  }

  public List<Trace> find(byte[] text) {
    List<Trace> traces = new ArrayList<>();
    if (!isEmpty()) {
      index
          .get()
          .find(
              text,
              (fact, trace) -> traces.addAll(isWanted.test(fact) ? List.of(trace) : List.of()));
    }
    return traces;
  }

  /** Whether a name could be this one. A spouse's has another given name, and a maiden name not. */
  public static boolean agree(String name, String other) {
    List<String> words = Phrases.of(name);
    List<String> others = Phrases.of(other);
    return words.isEmpty() || others.contains(words.get(0)) || words.containsAll(others);
  }
}
