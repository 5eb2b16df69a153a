package dev.lethe.desk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.json.Json;
import io.javalin.http.Context;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP call, with who made it. {@code csrf} is there when they came with a session's cookie.
 */
record Call(Context http, @Nullable Staff caller, @Nullable String csrf, String rateKey) {
  Staff staff() {
    if (caller == null) {
      throw new Problem(
          401,
          "Send 'Authorization: Bearer TOKEN', with a token from 'lethe desk token' that has not"
              + " been revoked.");
    }
    return caller;
  }

  String id() {
    return http.pathParam("id");
  }

  String query(String name) {
    return requireNonNullElse(http.queryParam(name), "").strip();
  }

  /** A form's field, or nothing if the call is not a form's. */
  String field(String name) {
    try {
      return http.method().name().equals("POST")
          ? requireNonNullElse(http.formParam(name), "").strip()
          : "";
    } catch (Exception unreadable) { // Kotlin throws the servlet's checked exceptions undeclared.
      throw new Problem(400, "The form cannot be read, or is over the limit of 4 MiB.");
    }
  }

  static int number(String name, String given, int absent, int least, int most) {
    int number =
        given.isEmpty() ? absent : given.matches("\\d{1,9}") ? Integer.parseInt(given) : -1;
    if (number < least || number > most) {
      throw new Problem(400, name + " must be a whole number from " + least + " to " + most + ".");
    }
    return number;
  }

  Body body() {
    return Body.of(http.bodyAsBytes());
  }

  void json(int status, Object value) {
    http.status(status).contentType("application/json").result(Json.write(value).getBytes(UTF_8));
  }

  void redirect(String path) {
    http.status(303).header("Location", path);
  }

  /** The name is never a user's text, apart from what is kept of it here. */
  Context download(String name, String type) {
    return http.header(
            "Content-Disposition",
            "attachment; filename=\"" + name.replaceAll("[^A-Za-z0-9._-]", "_") + "\"")
        .contentType(type);
  }

  @Override
  public String toString() {
    return "Call[hidden]";
  }
}
