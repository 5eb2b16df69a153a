package dev.lethe.stack;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.Run;
import dev.lethe.contract.Masking;
import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.fixture.Setups;
import dev.lethe.ledger.Outcome;
import dev.lethe.ledger.Reason;
import dev.lethe.ledger.Status;
import dev.lethe.proof.Sought;
import dev.lethe.proof.SplitSearch;
import dev.lethe.request.RequestState;
import dev.lethe.search.Probes;
import dev.lethe.settings.Place;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.SubjectMatcher;
import dev.lethe.subject.SubjectRef;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeepSearchIT extends Reaching {
  private static final String DEEP = "erasure: {deep_search: true}\n";

  private Run waive(String request, String table, String column, String reason) {
    return lake.lethe("waive", request, "--table", table, "--column", column, "--reason", reason);
  }

  @Test
  void hitsAtAnyDepthKeepTheRequestOpenUntilEachIsWaived() throws IOException {
    lake.configure(
        DEEP + rider(BY_EMAIL, ""),
        Setups.contract("riders", ID, EMAIL, "name: memo, type: string"));
    write(
        "riders",
        "{'rider_id':'A','email':'ann@example.com'}~{'rider_id':'B','email':'bob@example.com','memo':'friend"
            + " of ann@example.com'}");
    Path scratch = lake.folder.resolve("lake/tmp/scratch");
    lake.sql(
        "CREATE TABLE delta.`"
            + scratch
            + "` USING delta PARTITIONED BY (part) AS SELECT 'A' AS short, 'joann@example.com' AS"
            + " other, 'ann@example.com' AS part, array(named_struct('to', 'Ann"
            + " <ANN@example.com>')) AS mails, map('ann@example.com', 1) AS scores,"
            + " CAST('{\"e\":\"ann@example.com\"}' AS BINARY) AS bytes,"
            + " parse_json('{\"a\":\"x\",\"e\":\"ann@example.com\",\"f\":\"y\"}') AS doc");
    Setups.write(lake.folder.resolve("lake/broken/_delta_log/00000000000000000000.json"), "{");
    lake.eraser();
    assertThat(lake.lethe("erase", "--subject", "rider", "--id", "A").exits(0).out())
        .contains("riders.memo")
        .doesNotContain("riders.email");
    String request = lake.apply("A");
    RequestState open = lake.await(request, Status.INCOMPLETE);
    List<String> columns = List.of("bytes", "doc", "mails[].to", "part", "scores");
    assertThat(open.outcome().reason()).isEqualTo(Reason.FOUND_UNDECLARED);
    assertThat(
            open.outcome().notCovered().stream()
                .filter(gap -> gap.kind().equals("found_undeclared"))
                .map(Outcome.Gap::name))
        .containsExactlyElementsOf(
            Stream.concat(
                    Stream.of("riders.memo"),
                    columns.stream().map(column -> "tmp/scratch." + column))
                .toList());
    assertThat(lake.rows("riders", "email", "memo"))
        .containsExactlyInAnyOrder("null null", "bob@example.com friend of ann@example.com");
    assertThat(new LakeTable(Place.of(scratch)).require().getVersion()).isZero();
    Path report = lake.folder.resolve("report.html");
    lake.lethe("report", request, "--out", report.toString());
    assertThat(Files.readString(report))
        .contains("only searched", "tmp/scratch.part")
        .doesNotContain("ann@");

    assertThat(waive(request, "scratch", "other", "why").exits(2).err()).contains("riders.memo");
    assertThat(waive(request, "riders", "memo", "ann@example.com agreed").exits(2).err())
        .contains("must name no one");
    waive(request, "riders", "memo", "Kept for the dispute").exits(0);
    columns.forEach(column -> waive(request, "scratch", column, "Dropped next week").exits(0));
    lake.await(request, state -> state.outcome().reason() == Reason.UNREADABLE);
    waive(request, "broken", "*", "Empty").exits(0);
    assertThat(lake.await(request, Status.APPLIED).outcome().notCovered())
        .contains(new Outcome.Gap("waived", "riders.memo"));
    lake.lethe("evidence", "verify").exits(0);
  }

  @Test
  void readingThePagesFindsWhatReadingTheRowsDoes() {
    lake.configure(
        rider(BY_EMAIL, ""),
        WITH_EMAIL,
        Setups.contract("t", "name: a, type: string", "name: b, type: string"));
    Random random = new Random(17);
    List<String> parts = List.of("ann@example.com", "RIDER-0001", " ", "x", "1", ".", "@");
    write(
        "t",
        IntStream.range(0, 3000)
            .mapToObj(
                row ->
                    "{'a':'"
                        + random.ints(4, 0, parts.size()).mapToObj(parts::get).collect(joining())
                        + "'"
                        + (row % 3 == 0 ? "" : ",'b':'" + parts.get(row % 7) + "'")
                        + "}")
            .collect(joining("~")));
    SubjectType type = lake.deployment().settings().subject("rider");
    IdentifierForms terms = new IdentifierForms(lake.deployment());
    SubjectMatcher ann =
        SubjectMatcher.of(
            Stream.concat(
                    terms.ofId(type, "RIDER-0001").stream(),
                    terms.ofLink(type, type.links().get(0), "ann@example.com").stream())
                .collect(toMap(term -> term, term -> List.of(new SubjectRef(1)))));
    Snapshot snapshot = DeltaSnapshot.of(lake.table("t").require());
    Sought sought =
        new Sought(
            Sought.Rules.of(lake.deployment(), Map.of(new SubjectRef(1), type), Set.of()),
            terms,
            ann);
    Split file = snapshot.splits().get(0);
    assertThat(new SplitSearch(snapshot, null, sought).in(file))
        .hasSizeGreaterThan(2)
        .containsExactlyInAnyOrderElementsOf(
            new SplitSearch(Probes.withheld(snapshot), null, sought).in(file));
  }

  @Test
  void scanOfATopicDraftsAStreamThatRuns() throws IOException {
    lake.configure(STREAMED, RIDERS).stream();
    lake.land(
        "riders",
        "{'rider_id':'A','name':'Mary Smith','contact':{'mail':'ann@example.com'}}",
        "not a record");
    Run scan =
        lake.lethe(
                "scan",
                "--topic",
                lake.prefix + "raw",
                "--json",
                "--draft",
                lake.folder.resolve("draft").toString())
            .exits(1);
    assertThat(scan.json().at("/tables/0/columns").toString())
        .isEqualTo(
            "[{\"column\":\"contact.mail\",\"kind\":\"email\",\"confidence\":0.99,\"declared\":false}]");
    Deployment drafted = Deployment.load(lake.folder.resolve("draft/lethe.yaml"));
    assertThat(drafted.rawTopic("riders")).isEqualTo(lake.prefix + "raw");
    assertThat(drafted.table("riders").contract().masksBy(Masking.Strategy.HASH)).isTrue();
    assertThat(
            lake.lethe("scan", "--topic", lake.prefix + "raw", "--sarif")
                .exits(1)
                .json()
                .at("/runs/0/results/0/ruleId")
                .asText())
        .isEqualTo("undeclared-personal");
    lake.lethe("scan", "--topic", lake.prefix + "raw", "--ignore", "riders.contact.mail").exits(0);
  }
}
