package dev.lethe.subject;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The values that a profile gives a link that matches by words. */
public final class ProfileWords {
  private static final int MOST_NAMES = 10;
  private static final int MOST_OTHERS = 50;

  private ProfileWords() {}

  /** Each full name of one person before each street and birth date, in their usual orders. */
  public static List<Set<String>> in(List<Fact> facts) {
    List<Set<String>> values = new ArrayList<>();
    for (String name : first(facts, Fact.Kind.NAME, MOST_NAMES)) {
      for (String street : first(facts, Fact.Kind.STREET, MOST_OTHERS)) {
        values.add(orders(name, street, Phrases.ofStreet(street)));
      }
      for (String date : first(facts, Fact.Kind.BIRTH_DATE, MOST_OTHERS)) {
        values.add(orders(name, date, Phrases.ofDate(date)));
      }
    }
    return values;
  }

  private static Set<String> orders(String name, String other, List<List<String>> ofOther) {
    Set<String> orders = new HashSet<>(Set.of(String.join(" ", Phrases.of(name + " " + other))));
    for (List<String> ofName : Phrases.ofName(Phrases.of(name))) {
      ofOther.forEach(words -> orders.add(String.join(" ", Iterables.concat(ofName, words))));
    }
    return orders;
  }

  private static List<String> first(List<Fact> facts, Fact.Kind kind, int most) {
    return facts.stream()
        .filter(fact -> fact.kind() == kind && Phrases.of(fact.value()).size() > 1)
        .map(Fact::value)
        .distinct()
        .sorted()
        .limit(most)
        .toList();
  }
}
