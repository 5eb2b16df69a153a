package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.desk.Role;
import dev.lethe.desk.Route;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Status;
import dev.lethe.text.Words;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

class DeskApiIT extends Desked {
  private static final List<String> ROLES = Words.all(Role.class);

  /**
   * The pages that are not for all staff, and who may open them. The API's come from its document.
   */
  private static final Map<String, String> PAGES =
      Map.of(
          ".* /(assets|sign-in).*", "",
          "POST /new/.*/erase", "requester",
          ".* (/exports.*|.*/(export|approve|waive|release))", "approver",
          ".* (/new(/[^/]*)?|.*/cancel|/holds/(people|table))", "requester approver");

  private static List<String> allowed(Route route) {
    if (route.path().startsWith("/v1/")) {
      return OpenApi.DOCUMENT
          .get("paths")
          .get(route.path())
          .get(route.method().toLowerCase(Locale.ROOT))
          .get("security")
          .valueStream()
          .map(one -> one.at("/token/0").asText())
          .toList();
    }
    return PAGES.entrySet().stream()
        .filter(rule -> (route.method() + " " + route.path()).matches(rule.getKey()))
        .findFirst()
        .map(rule -> ROLES.stream().filter(rule.getValue()::contains).toList())
        .orElse(ROLES);
  }

  @Test
  void everyRouteLetsInItsRolesAndNoOthers() {
    deploy("", "");
    token("gone", "approver,requester");
    lake.lethe("desk", "token", "GONE", "--revoke").exits(0);
    assertThat(desk.routes().stream().filter(route -> route.path().startsWith("/v1/")).count())
        .isEqualTo(OpenApi.DOCUMENT.findValues("operationId").size());

    for (Route route : desk.routes()) {
      List<String> allowed = allowed(route);
      for (String who : List.of("nobody", "gone", "viewer", "requester", "approver")) {
        HttpResponse<String> answer =
            call(who, route.method(), route.path().replace("{id}", "none"), "");
        String refusal =
            answer.statusCode() == 401
                    || (answer.headers().allValues("Location").contains("/sign-in")
                        && answer.headers().firstValue("Set-Cookie").isEmpty())
                ? "unknown"
                : answer.statusCode() == 403 && answer.body().contains("which you do not have")
                    ? "forbidden"
                    : "none";
        assertThat(refusal)
            .as("%s as %s", route, who)
            .isEqualTo(
                allowed.isEmpty() || allowed.contains(who)
                    ? "none"
                    : ROLES.contains(who) ? "forbidden" : "unknown");
        assertThat(answer.statusCode())
            .as("%s as %s: %s", route, who, answer.body())
            .isLessThan(500);
        assertThat(answer.headers().firstValue("Content-Security-Policy").orElseThrow())
            .startsWith("default-src 'none'");
      }
    }
    expect(404, "viewer", "GET nothing", "");
    assertThat(Residue.find(lake.folder, tokens.get("viewer"))).isEmpty();
  }

  @Test
  void aRequestIsSentApprovedByAnotherWaivedAndFollowed() {
    deploy("erasure: {approval: required, deep_search: true}\n", "");
    token("both", "requester,approver");
    String path = "requests/a%2Fb%20%25%2B%C3%A9";
    String request = erasure("a/b %+é", "rider-ann");
    expect(202, "both", "POST requests", request);
    assertThat(expect(200, "viewer", "GET " + path, "").get("status").asText())
        .isEqualTo("pending");
    TestDeployment.eventually(
        () -> call("viewer", "GET", "/", "").body().contains("The eraser is not running"),
        () -> "No warning");
    lake.eraser();
    lake.await("a/b %+é", Status.AWAITING_APPROVAL);
    expect(202, "requester", "POST requests", request);
    expect(409, "requester", "POST requests", erasure("a/b %+é", "rider-bob"));

    expect(403, "both", "POST " + path + "/approve", "");
    lake.lethe("approve", "a/b %+é", "--as", "Both").exits(1);
    expect(403, "requester", "POST " + path + "/cancel", "{'reason':'Not mine'}");
    expect(409, "approver", "POST " + path + "/approve", "{'plan':'stale'}");
    expect(400, "approver", "POST " + path + "/approve", "{'plan_id':'stale'}");
    expect(
        200,
        "approver",
        "POST " + path + "/approve",
        "{'plan':" + expect(200, "viewer", "GET " + path, "").get("plan") + "}");
    lake.await("a/b %+é", Status.INCOMPLETE);
    expect(409, "approver", "POST " + path + "/cancel", "{'reason':'Late'}");
    expect(200, "approver", "POST " + path + "/waive", "{'reason':'Kept for a claim'}");
    lake.await("a/b %+é", Status.APPLIED);

    assertThat(expect(200, "viewer", "GET " + path, ""))
        .isEqualTo(lake.lethe("status", "a/b %+é", "--json").json());
    assertThat(
            expect(
                    200,
                    "viewer",
                    "POST evidence/find",
                    "{'subject_type':'rider','subject_ids':['rider-ann']}")
                .get("erased")
                .asBoolean())
        .isTrue();
    assertThat(expect(200, "viewer", "GET evidence/verify", "").get("valid").asBoolean()).isTrue();
    assertThat(call("viewer", "GET", "/v1/evidence", "").body())
        .contains("\"by\":\"both\"", "\"by\":\"approver\"")
        .doesNotContain("rider-ann");
    assertThat(call("viewer", "GET", "/v1/" + path + "/report", "").body())
        .contains("approved by approver");
    assertThat(call("viewer", "GET", "/" + path, "").body())
        .contains("&lt;i&gt;C", "Kept for a claim")
        .doesNotContain("<i>C");
    assertThat(Servers.log()).doesNotContain("rider-ann");
  }

  @Test
  void anIdIsNotTakenForOtherPeopleAfterARestartOrByAddress() {
    deploy(APPROVAL, "");
    UnaryOperator<String> byEmail =
        address -> erasure("one", address).replace("}", ",'subject_link':'email'}");
    expect(202, "requester", "POST requests", byEmail.apply("ann@example.com"));
    desk.close();
    startDesk();
    expect(409, "requester", "POST requests", byEmail.apply("bob@example.com"));
    lake.eraser();
    lake.await("one", Status.AWAITING_APPROVAL);
    expect(409, "requester", "POST requests", byEmail.apply("bob@example.com"));
    expect(202, "requester", "POST requests", byEmail.apply("ann@example.com"));

    token("ann@example.com", "approver");
    expect(403, "ann@example.com", "POST requests/one/approve", "");
    expect(200, "ann@example.com", "POST requests/one/cancel", "{'reason':'Withdrawn'}");
    assertThat(lake.lethe("evidence", "export").out()).doesNotContain("ann@");
  }

  @Test
  void listsAreFilteredAndPaged() {
    deploy(APPROVAL, "");
    lake.eraser();
    List.of("one", "two", "three")
        .forEach(id -> expect(202, "requester", "POST requests", erasure(id, "rider-ann")));
    lake.await("three", Status.AWAITING_APPROVAL);
    expect(200, "requester", "POST requests/two/cancel", "{'reason':'Sent twice'}");

    Function<String, List<String>> ids =
        query -> expect(200, "viewer", "GET requests?" + query, "").findValuesAsText("request_id");
    assertThat(ids.apply("")).containsExactlyInAnyOrder("one", "three");
    assertThat(ids.apply("status=cancelled")).containsExactly("two");
    assertThat(ids.apply("case=%3EC&offset=2")).containsExactly("two");
    assertThat(ids.apply("case=other")).isEmpty();
    assertThat(
            expect(200, "viewer", "GET requests?all=true&limit=2", "").get("next_offset").asInt())
        .isEqualTo(2);
    expect(400, "viewer", "GET requests?limit=501", "");
    expect(400, "viewer", "GET requests?status=done", "");
  }

  @Test
  void aStoredExportIsUnreadableAtRestAndGoesWithItsPersonOnceTheirHoldEnds() {
    // The deep search would stop at the address in the other rider's memo.
    deploy("erasure: {deep_search: false}\n", "");
    lake.eraser();
    String ann =
        "{'subject_type':'rider','subject_ids':['ann@example.com'],'subject_link':'email','case_ref':'C'}";
    String export = expect(201, "approver", "POST exports", ann).get("export_id").asText();
    String hold = expect(201, "requester", "POST holds", ann).get("hold_id").asText();
    assertThat(expect(200, "viewer", "GET holds", "").get("holds")).hasSize(1);
    lake.await(lake.apply("rider-ann"), Status.HELD);
    assertThat(call("approver", "GET", "/v1/exports/" + export, "").body()).startsWith("PK");
    assertThat(expect(200, "approver", "GET exports", "").at("/exports/0/tables/riders").asInt())
        .isEqualTo(1);
    assertThat(Residue.find(lake.folder.resolve("lake/_lethe/exports"), "riders.json")).isEmpty();

    expect(200, "approver", "POST holds/" + hold + "/release", "{'case_ref':'Settled'}");
    lake.await("q1", Status.APPLIED);

    expect(404, "approver", "GET exports/" + export, "");
    TestDeployment.eventually(
        () -> !Files.exists(lake.folder.resolve("lake/_lethe/exports/" + export)),
        () -> "The export is still stored");
  }

  @Test
  void badBodiesAreRefusedAndNothingIsSent() {
    deploy("", "");
    for (String body :
        List.of(
            "",
            "[1]",
            "{'subject_ids':['rider-ann'",
            erasure("rider-ann", "rider-ann"),
            erasure("x", "rider-ann").replace("ERASE", "yes"),
            erasure("x", "rider-ann").replace("'rider'", "'ann@example.com'"))) {
      expect(400, "requester", "POST requests", body);
    }
    expect(403, "requester", "POST requests", erasure("x", "Requester"));
    expect(
        413,
        "requester",
        "POST requests",
        erasure("x", "rider-ann")
            .replace(
                "'rider-ann'",
                IntStream.range(0, 1000)
                    .mapToObj(i -> "'" + i + "k".repeat(1000) + "'")
                    .collect(joining(","))));
    expect(404, "viewer", "GET requests/x", "");
    try (TopicAdmin topics = new TopicAdmin(lake.deployment().settings())) {
      assertThat(topics.exists(topics.names().requests())).isFalse();
    }
  }

  @Test
  void withKafkaDownItSaysSoAndAcceptsNothing() {
    deploy(
        "kafka: {bootstrap.servers: '127.0.0.1:"
            + Ports.next()
            + "', default.api.timeout.ms: 500, request.timeout.ms: 400}\n",
        "");

    assertThat(
            expect(503, "requester", "POST requests", erasure("x", "rider-ann"))
                .get("detail")
                .asText())
        .contains("not accepted", "Kafka");

    expect(404, "viewer", "GET requests/x", "");
    TestDeployment.eventually(
        () ->
            call("viewer", "GET", "/retention", "")
                .body()
                .contains("Kafka does not answer. No request"),
        () -> "No warning");
  }

  @Test
  void aSessionNeedsItsFormTokenAndEndsWithItsToken() {
    deploy("", "url: 'https://desk.example'");
    BiFunction<String, String, HttpRequest.Builder> form =
        (path, body) ->
            to(path)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(body));
    assertThat(
            Programs.send(
                    form.apply("/sign-in", "token=" + tokens.get("approver"))
                        .header("Sec-Fetch-Site", "cross-site")
                        .build())
                .statusCode())
        .isEqualTo(403);
    String set =
        Programs.send(form.apply("/sign-in", "token=" + tokens.get("approver")).build())
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow();
    assertThat(set).startsWith("__Host-").contains("HttpOnly", "Secure", "SameSite=Lax");
    Function<HttpRequest.Builder, HttpResponse<String>> send =
        request -> Programs.send(request.header("Cookie", set.split(";")[0]).build());
    String csrf =
        StringUtils.substringBetween(
            send.apply(to("/holds")).body(), "name=\"csrf\" value=\"", "\"");

    assertThat(send.apply(form.apply("/holds/table", "table=riders&matter=M")).statusCode())
        .isEqualTo(403);
    assertThat(send.apply(to("/v1/holds")).statusCode()).isEqualTo(401);
    assertThat(lake.book().holds().active()).isEmpty();
    assertThat(
            send.apply(form.apply("/holds/table", "table=riders&matter=M&csrf=" + csrf))
                .statusCode())
        .isEqualTo(303);
    assertThat(lake.book().holds().active()).hasSize(1);

    lake.lethe("desk", "token", "approver", "--revoke").exits(0);
    assertThat(send.apply(to("/holds")).headers().allValues("Location"))
        .containsExactly("/sign-in");
  }

  @Test
  void aBodyOverTheLimitIsRefusedBeforeItIsSent() throws IOException {
    deploy("", "");
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket
          .getOutputStream()
          .write(
              ("POST /v1/requests HTTP/1.1\r\nHost: desk\r\nAuthorization: Bearer "
                      + tokens.get("requester")
                      + "\r\nContent-Length: 4194305\r\n\r\n{")
                  .getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).endsWith("413");
    }
  }
}
