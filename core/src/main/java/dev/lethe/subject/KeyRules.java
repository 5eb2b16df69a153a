package dev.lethe.subject;

import com.google.common.collect.Lists;
import dev.lethe.contract.Field;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Mistake;
import dev.lethe.settings.SubjectType;
import dev.lethe.settings.SubjectType.ColumnName;
import dev.lethe.settings.SubjectType.Link;
import dev.lethe.text.Words;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Refuses the ids and links of a subject type by which nobody could be found for sure. */
final class KeyRules {
  private static final int MOST_PARTS = 8;

  private final Deployment deployment;
  private final SubjectType type;

  KeyRules(Deployment deployment, SubjectType type) {
    this.deployment = deployment;
    this.type = type;
  }

  void check() {
    type.id().forEach(this::checkId);
    for (Link link : type.links()) {
      Stream.concat(link.from().stream(), link.columns().stream())
          .forEach(name -> checkLink(link, name));
    }
    checkChains();
  }

  private void checkId(ColumnName name) {
    checkParts(name, type.idParts() > 1);
    if (name.parts().size() != type.idParts()) {
      throw mistake(
          name,
          "has fewer columns than another id of "
              + type.name()
              + ", so one request could not give both. Make the other value a link.");
    }
    if (type.idParts() > 1 && type.personKeys()) {
      throw mistake(
          name,
          "has several columns, and person_keys needs an id of one. Turn person_keys off, or add a"
              + " column that has the whole id.");
    }
  }

  private void checkLink(Link link, ColumnName name) {
    checkParts(name, link.isJoined());
    int parts = name.parts().size();
    if (link.isContact() && parts > 1) {
      throw mistake(
          name,
          "has several columns, and a link that matches by "
              + Words.of(link.match())
              + " takes one. Use 'match: exact'.");
    }
    if (link.match() == SubjectType.Match.EXACT && parts != link.from().get(0).parts().size()) {
      throw mistake(
          name,
          "does not have as many columns as the link's 'from'. Name the same number, or use 'match:"
              + " words'.");
    }
  }

  private void checkParts(ColumnName name, boolean isJoined) {
    List<String> parts =
        Lists.transform(name.parts(), part -> part.text().toLowerCase(Locale.ROOT));
    if (parts.size() > 1
        && (parts.contains("")
            || parts.size() > MOST_PARTS
            || Set.copyOf(parts).size() < parts.size())) {
      throw mistake(name, "must be up to 8 different columns, with ' + ' between them.");
    }
    for (TableScope table : isJoined ? deployment.tables() : List.<TableScope>of()) {
      for (Field part : table.fields(name).orElse(List.of())) {
        if (part.isMaskedBy(Masking.Strategy.HASH) || part.steps().isRepeated()) {
          throw mistake(
              name,
              "has the column "
                  + table.name()
                  + "."
                  + part.path()
                  + ", which is hashed or in a list. A key of several columns or of words needs"
                  + " single values, in clear or encrypted.");
        }
      }
    }
  }

  private void checkChains() {
    Set<Link> reached = new HashSet<>();
    BiPredicate<Link, Deployment.Origin> isReached =
        (link, origin) ->
            origin.table().hasIdOf(type)
                || !Collections.disjoint(origin.upstream(type, link), reached);
    // The last of the steps is the test below.
    for (int step = 1; step < Limits.LINK_CHAIN; step++) {
      reached.addAll(
          type.links().stream()
              .filter(
                  link ->
                      deployment.origins(link).stream()
                          .anyMatch(origin -> isReached.test(link, origin)))
              .toList());
    }
    for (Link link : type.links()) {
      for (Deployment.Origin origin : deployment.origins(link)) {
        if (!isReached.test(link, origin)) {
          throw link.from()
              .get(0)
              .mistake(
                  origin.table().name()
                      + " has no id column of "
                      + type.name()
                      + ", and no chain of up to 8 links leads to it, so the link cannot be learnt"
                      + " there. Name a table that has both, or add a link that reaches this one.");
        }
      }
    }
  }

  private static Mistake mistake(ColumnName name, String problem) {
    return name.mistake("'" + name.text() + "' " + problem);
  }
}
