package dev.lethe.search;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.delta.Append;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.TableDefinition;
import dev.lethe.fixture.Awkward;
import dev.lethe.fixture.Setups;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Schema;
import dev.lethe.table.Snapshot;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A seeded property test: sifting a file's bytes finds what scanning its rows finds. */
class SieveTest {
  private static final String SUBJECTS =
      "subjects: {driver: {id: [driver_id]}, rider: {id: [rider_id]%s}}";
  private static final String LINK =
      ", links: {email: {from: t.email, columns: [email], match: email}}";

  @Test
  void siftingFindsWhatScanningFinds(@TempDir Path home) {
    int matched = 0;
    for (int seed = 0; seed < 32; seed++) {
      Random random = new Random(seed);
      String hashed = ", pii: true, masking: hash";
      Deployment deployment =
          Setups.deployment(
              home.resolve("s" + seed),
              SUBJECTS.formatted(seed % 2 == 0 ? LINK : ""),
              Setups.contract(
                  "t",
                  "name: Rider_id, type: string" + (seed / 2 % 2 == 0 ? hashed : ""),
                  "name: driver_id, type: long",
                  "name: email, type: string" + (seed / 4 % 2 == 0 ? hashed : ", pii: true"),
                  "name: born, type: date, pii: true"));
      IdentifierForms terms = new IdentifierForms(deployment);
      TableDefinition definition = new TableDefinition(deployment, deployment.table("t"));
      definition.fit();
      // A few values for each file, so that the forms differ from file to file.
      List<String> texts =
          new ArrayList<>(
              Arrays.asList(null, terms.token("r1"), terms.token(""), terms.token("other")));
      texts.addAll(Awkward.TEXTS);
      Collections.shuffle(texts, random);
      List<String> some = texts.subList(0, seed < 16 ? texts.size() : 4);
      List<Map<String, Object>> rows = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        Map<String, Object> row = new HashMap<>();
        row.put("Rider_id", Awkward.pick(random, some));
        row.put(
            "driver_id",
            Awkward.pick(random, Arrays.asList(null, -7L, 5L, 6L, 7L, Long.MIN_VALUE)));
        row.put("email", Awkward.pick(random, some));
        row.put("born", random.nextBoolean() ? null : LocalDate.EPOCH);
        row.put(Schema.INGESTED_AT, seed / 8 % 2 == 0 ? Instant.EPOCH : null);
        rows.add(row);
      }
      new Append(definition.table(), definition.table().require(), rows, List.of())
          .commit(Map.of());
      Snapshot snapshot = DeltaSnapshot.of(definition.table().require());
      Function<Snapshot, Findings> search =
          view ->
              new FileSearch(
                      deployment.linkSources(deployment.table("t")),
                      view,
                      new TableLayout(deployment.table("t"), terms, view, false),
                      terms,
                      wanted(deployment, terms))
                  .search(view.splits().get(0));
      Findings scanned = search.apply(Probes.withheld(snapshot));
      List<KeyFilter.Probe> used = new ArrayList<>();
      assertThat(search.apply(Probes.noted(snapshot, used)))
          .as("seed " + seed)
          .usingRecursiveComparison()
          .ignoringCollectionOrder()
          .withEqualsForType(Match::equals, Match.class)
          .comparingOnlyFields("matches", "forms", "typesWithoutId", "rows")
          .isEqualTo(scanned);
      assertThat(used).as("seed " + seed).isNotEmpty();
      matched += scanned.matches().size();
    }
    assertThat(matched).isGreaterThan(500);
  }

  private static SubjectMatcher wanted(Deployment deployment, IdentifierForms terms) {
    SubjectType rider = deployment.settings().subject("rider");
    Set<Term> known = new HashSet<>(terms.ofId(deployment.settings().subject("driver"), "-7"));
    rider.links().forEach(link -> known.addAll(terms.ofLink(rider, link, "ann@example.com")));
    Stream.of("r1", "é", "+447700900123", "0b1e55ed-0000-4000-8000-00000000000a")
        .forEach(id -> known.addAll(terms.ofId(rider, id)));
    return SubjectMatcher.of(
        known.stream()
            .collect(toMap(term -> term, term -> List.of(new SubjectRef(term.type().length())))));
  }
}
