package dev.lethe.desk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ticker;
import dev.lethe.digest.Hmac;
import dev.lethe.text.Words;
import io.javalin.http.Context;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides whether a call may reach its route: who asks, how often, with what role, and from which
 * page.
 */
final class Gate {
  static final int BODY_BYTES = 4 << 20;

  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
              "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src"
                  + " 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
          "X-Content-Type-Options", "nosniff",
          "Referrer-Policy", "same-origin",
          "Cache-Control", "no-store");

  private final Tokens tokens;
  private final Sessions sessions;
  private final Rates rates = new Rates(Ticker.systemTicker());

  Gate(Tokens tokens, Sessions sessions) {
    this.tokens = tokens;
    this.sessions = sessions;
  }

  static Problem tooLarge() {
    return new Problem(413, "What was sent is over the limit of 4 MiB. Send it in parts.");
  }

  static boolean isApi(Context http) {
    return http.path().startsWith("/v1/");
  }

  /**
   * Says who is calling. The API takes no cookie, so no other site can call it in someone's name.
   */
  Call identify(Context http) {
    HEADERS.forEach(http::header);
    String given = requireNonNullElse(http.header("Authorization"), "");
    if (given.regionMatches(true, 0, "Bearer ", 0, 7)) {
      String hash = Hmac.sha256(given.substring(7).strip());
      Staff staff = Problem.orUnavailable(() -> tokens.find(hash)).orElse(null);
      return new Call(http, staff, null, staff == null ? http.ip() : hash);
    }
    return (isApi(http) ? Optional.<Sessions.Session>empty() : sessions.find(http))
        .map(session -> new Call(http, session.staff(), session.csrf(), session.csrf()))
        .orElseGet(() -> new Call(http, null, null, http.ip()));
  }

  void admit(Call call, Route route) {
    rates.count(call.rateKey());
    List<Role> roles = route.access().roles;
    if (!roles.isEmpty() && !call.staff().may(route.access())) {
      String needed = roles.stream().map(Words::of).collect(joining(" or "));
      throw new Problem(403, "This needs the role " + needed + ", which you do not have.");
    }
    if (call.http().req().getContentLengthLong() > BODY_BYTES) {
      throw tooLarge();
    }
    if (route.method().equals("POST") && !isApi(call.http())) {
      String csrf = call.csrf();
      // The header also guards signing in, where there is no session yet.
      boolean foreign =
          !requireNonNullElse(call.http().header("Sec-Fetch-Site"), "none")
              .matches("none|same-origin");
      if (foreign
          || (csrf != null
              && !roles.isEmpty()
              && !MessageDigest.isEqual(
                  csrf.getBytes(UTF_8), call.field("csrf").getBytes(UTF_8)))) {
        throw new Problem(
            403,
            "This form did not come from the desk, or is from an earlier sign-in. Open the page"
                + " again.");
      }
    }
  }
}
