package dev.lethe.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.lethe.delta.Append;
import dev.lethe.delta.FlatRows;
import dev.lethe.delta.LakeTable;
import dev.lethe.proof.Sought;
import dev.lethe.proof.SplitSearch;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.Fact;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.Profiles;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import dev.lethe.table.Connectors;
import dev.lethe.table.Snapshot;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.io.IOException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/**
 * The deep search beside Spark's {@code contains}, both warm and in this process, on support
 * tickets.
 */
final class DeepSearches {
  private static final int FILES = 200;
  private static final int FILE_ROWS = 50_000;
  private static final int PEOPLE = 100_000;
  private static final int MANY = 1000;
  private static final List<String> COLUMNS = List.of("subject", "body", "session");
  private static final List<String> WORDS =
      List.of(
          ("the my our order parcel refund invoice driver arrived late never broken please help"
               + " again today yesterday account password cannot log in was charged twice for and"
               + " would like to cancel change address thanks hello")
              .split(" "));

  private static final List<String> SYLLABLES =
      List.of("ma ri an lo ben sa kel dor vi tha nu ger os li pe".split(" "));

  private final Rig rig;
  private final Results results;
  private final Deployment deployment;
  private final LakeTable table;
  private final AtomicLongArray planted = new AtomicLongArray(PEOPLE);

  DeepSearches(Rig rig, Results results) throws IOException {
    this.rig = rig;
    this.results = results;
    this.deployment =
        rig.deploy(
            "deep",
            "subjects: {rider: {id: [rider_id], links: {email: {from: riders.email, columns:"
                + " [email], match: email}, phone: {from: riders.phone, columns: [phone], match:"
                + " phone}}}}\n",
            List.of(
                Rig.contract(
                    "riders",
                    "rider_id, type: string",
                    "email, type: string, pii: true",
                    "phone, type: string, pii: true")));
    this.table = new LakeTable(deployment.settings().lake().resolve("tickets"));
  }

  /** A person's id, email address and phone number. */
  private static List<String> identifiers(int person) {
    return List.of(
        new UUID(person * 0x9E3779B97F4A7C15L, person).toString(),
        "rider" + person + "@example.com",
        "+44 7700 " + (900_000 + person));
  }

  /** A name and a street, which no text has, but which every text must be searched for. */
  private static List<Fact> profile(int person) {
    SplittableRandom random = new SplittableRandom(person);
    IntFunction<String> word =
        length ->
            random.ints(length, 0, SYLLABLES.size()).mapToObj(SYLLABLES::get).collect(joining());
    SubjectRef subject = new SubjectRef(person);
    return List.of(
        new Fact(
            "rider", subject, Fact.Kind.NAME, word.apply(2) + " " + word.apply(3), List.of(), true),
        new Fact(
            "rider", subject, Fact.Kind.STREET, "14 " + word.apply(3) + " Road", List.of(), true));
  }

  private void write() {
    List<StructField> fields =
        COLUMNS.stream().map(name -> new StructField(name, StringType.STRING, true)).toList();
    table.create(new StructType(fields), List.of(), Map.of());
    Append append = new Append(table, table.require(), List.of(), List.of());
    IntStream.range(0, FILES)
        .parallel()
        .forEach(
            file -> {
              SplittableRandom random = new SplittableRandom(file);
              try (FlatRows rows = new FlatRows(table, fields, List.of())) {
                for (; rows.size() < FILE_ROWS; rows.endRow()) {
                  rows.value(0, words(random, 4));
                  rows.value(1, words(random, 10) + " " + insert(random) + " " + words(random, 10));
                  rows.value(2, new UUID(random.nextLong(), random.nextLong()).toString());
                }
                append.addFile(Map.of(), rows::writeTo);
              }
            });
    append.commit(Map.of());
  }

  /** Three texts in ten name somebody, and three more have an order's number or a date. */
  private String insert(SplittableRandom random) {
    int kind = random.nextInt(10);
    if (kind >= 3) {
      return kind < 5
          ? "order " + random.nextInt(1_000_000)
          : kind == 5 ? "on " + LocalDate.ofEpochDay(random.nextInt(19_000, 20_000)) : "and";
    }
    int person = random.nextInt(PEOPLE);
    planted.incrementAndGet(person);
    return identifiers(person).get(kind);
  }

  private static String words(SplittableRandom random, int count) {
    return random.ints(count, 0, WORDS.size()).mapToObj(WORDS::get).collect(joining(" "));
  }

  void compare() throws IOException {
    write();
    for (int round = 0; round <= Comparison.rounds(); round++) {
      double one = ours(round, 1);
      double spark = spark(round);
      double many = ours(round, MANY);
      if (round > 0) {
        results.add("deep-search", one, spark, "s");
        results.add("deep-search-thousand", many, 2 * one, "s");
      }
    }
    FileUtils.deleteDirectory(deployment.settings().lake().path().toFile());
  }

  private double ours(int first, int count) {
    long began = System.nanoTime();
    SubjectType type = deployment.settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(deployment);
    Map<Term, List<SubjectRef>> owners = new HashMap<>();
    for (int person = first; person < first + count; person++) {
      List<String> own = identifiers(person);
      List<SubjectRef> subject = List.of(new SubjectRef(person));
      Stream.of(
              terms.ofId(type, own.get(0)),
              terms.ofLink(type, type.links().get(0), own.get(1)),
              terms.ofLink(type, type.links().get(1), own.get(2)))
          .flatMap(Set::stream)
          .forEach(term -> owners.put(term, subject));
    }
    Profiles profiles =
        Profiles.of(
            IntStream.range(first, first + count)
                .mapToObj(DeepSearches::profile)
                .flatMap(List::stream)
                .toList(),
            List.of());
    Snapshot snapshot = Connectors.open(table.folder()).require();
    Map<SubjectRef, SubjectType> types =
        Maps.toMap(Iterables.concat(owners.values()), subject -> type);
    SplitSearch search =
        new SplitSearch(
            snapshot,
            null,
            new Sought(
                Sought.Rules.of(deployment, types, Set.of()),
                terms,
                SubjectMatcher.of(owners, () -> profiles)));
    long found =
        snapshot.splits().parallelStream()
            .flatMap(file -> search.in(file).stream())
            .mapToLong(SplitSearch.Count::rows)
            .sum();
    Rig.require(
        found == IntStream.range(first, first + count).mapToLong(planted::get).sum(),
        "Lethe found " + found + " rows");
    return (System.nanoTime() - began) / 1e9;
  }

  private double spark(int person) {
    SparkSession spark = PlainSpark.session(rig.home.resolve("spark"));
    long began = System.nanoTime();
    String counts =
        COLUMNS.stream()
            .map(
                column ->
                    identifiers(person).stream()
                        .map(value -> "contains(" + column + ", '" + value + "')")
                        .collect(joining(" OR ", "count_if(", ")")))
            .collect(joining(" + "));
    long found =
        spark
            .read()
            .format("delta")
            .load(table.folder().toString())
            .selectExpr(counts)
            .first()
            .getLong(0);
    Rig.require(found == planted.get(person), "Spark found " + found + " rows");
    return (System.nanoTime() - began) / 1e9;
  }
}
