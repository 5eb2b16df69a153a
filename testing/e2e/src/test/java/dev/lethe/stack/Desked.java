package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.DeskTools;
import dev.lethe.desk.Desk;
import dev.lethe.desk.Role;
import dev.lethe.fault.StopSignal;
import dev.lethe.fault.Supervisor;
import dev.lethe.fixture.Setups;
import dev.lethe.json.Json;
import dev.lethe.reload.Reloader;
import dev.lethe.text.Words;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;

/** A deployment with two riders and a desk, at which each role has a token under its own name. */
abstract class Desked extends Reaching {
  static final String APPROVAL = "erasure: {approval: required}\n";

  final int port = Ports.next();
  final Map<String, String> tokens = new HashMap<>();
  Desk desk;

  void deploy(String settings, String deskSettings) {
    lake.configure(
        settings + "desk: {port: " + port + ", " + deskSettings + "}\n" + rider(BY_EMAIL, ""),
        Setups.contract("riders", ID, EMAIL, "name: memo, type: string"));
    if (tokens.isEmpty()) {
      write(
          "riders",
          "{'rider_id':'rider-ann','email':'ann@example.com'}~{'rider_id':'rider-bob','email':'bob@example.com','memo':'asked"
              + " for ann@example.com'}");
      Words.all(Role.class).forEach(role -> token(role, role));
    }
    startDesk();
  }

  void startDesk() {
    Reloader files = Reloader.open(lake.deployment().settings().file(), Clock.systemUTC());
    Desk started = new Desk(files, new DeskTools());
    StopSignal stop = new StopSignal();
    new Supervisor("watch", stop, () -> files.follow(started, stop)).start();
    desk = started;
    lake.onClose(desk::close);
    lake.onClose(stop::stop);
  }

  void token(String name, String roles) {
    tokens.put(
        name,
        lake.lethe("desk", "token", name, "--role", roles, "--json")
            .exits(0)
            .json()
            .get("token")
            .asText());
  }

  HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  /** A call with a body in single quotes. An answer of the API must be as its document says. */
  HttpResponse<String> call(String who, String method, String path, String body) {
    HttpResponse<String> answer =
        Programs.send(
            to(path)
                .header("Authorization", "Bearer " + tokens.get(who))
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .build());
    if (path.startsWith("/v1/")) {
      OpenApi.check(answer);
    }
    return answer;
  }

  JsonNode expect(int status, String who, String methodAndPath, String body) {
    HttpResponse<String> answer =
        call(who, methodAndPath.split(" ")[0], "/v1/" + methodAndPath.split(" ")[1], body);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(status);
    assertThat(answer.body()).doesNotContain("rider-ann", "ann@example.com");
    return Json.read(answer.body(), JsonNode.class, "The answer");
  }

  static String erasure(String id, String rider) {
    return "{'request_id':'"
        + id
        + "','subject_type':'rider','subject_ids':['"
        + rider
        + "'],'dry_run':false,'confirm':'ERASE','case_ref':'<i>C</i>'}";
  }
}
