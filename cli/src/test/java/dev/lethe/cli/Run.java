package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.json.Json;
import java.io.PrintWriter;
import java.io.StringWriter;

/** One command, run in this process. */
public record Run(int status, String out, String err) {
  public static Run lethe(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Lethe.run(new PrintWriter(out, true), new PrintWriter(err, true), args);
    return new Run(status, out.toString(), err.toString());
  }

  public Run exits(int expected) {
    assertThat(status).as("exit status, after:%n%s%s", out, err).isEqualTo(expected);
    return this;
  }

  public JsonNode json() {
    return Json.read(out, JsonNode.class, "The output");
  }
}
