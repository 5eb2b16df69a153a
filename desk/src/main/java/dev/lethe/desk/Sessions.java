package dev.lethe.desk;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.lethe.digest.Hmac;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The browsers that are signed in. They are kept in memory, so a restart signs everyone out. */
final class Sessions {
  private static final Duration LIFE = Duration.ofHours(8);
  private static final int MOST = 10_000;

  /** {@code tokenHash} is the token that it was opened with, and ends with. */
  record Session(Staff staff, @Nullable String tokenHash, String csrf) {}

  private final Cache<String, Session> open =
      CacheBuilder.newBuilder().expireAfterWrite(LIFE).maximumSize(MOST).build();
  private final Tokens tokens;
  private final boolean https;

  Sessions(Tokens tokens, boolean https) {
    this.tokens = tokens;
    this.https = https;
  }

  void begin(Context http, Staff staff, @Nullable String tokenHash) {
    cookie(http, "session").ifPresent(open::invalidate);
    String id = Hmac.randomHex() + Hmac.randomHex();
    open.put(id, new Session(staff, tokenHash, Hmac.randomHex()));
    setCookie(http, "session", id, LIFE);
  }

  Optional<Session> find(Context http) {
    return cookie(http, "session")
        .map(open::getIfPresent)
        .filter(
            session -> session.tokenHash() == null || tokens.find(session.tokenHash()).isPresent());
  }

  void end(Context http) {
    cookie(http, "session").ifPresent(open::invalidate);
    setCookie(http, "session", "", Duration.ZERO);
  }

  Optional<String> cookie(Context http, String name) {
    return Optional.ofNullable(http.cookie(fullName(name)));
  }

  // Lax and not Strict, or the cookie would be missing on the way back from the provider.
  void setCookie(Context http, String name, String value, Duration life) {
    String rules = "; Path=/; Max-Age=" + life.toSeconds() + "; HttpOnly; SameSite=Lax";
    String secure = https ? "; Secure" : "";
    http.res().addHeader("Set-Cookie", fullName(name) + "=" + value + rules + secure);
  }

  private String fullName(String name) {
    return (https ? "__Host-" : "") + "lethe-" + name;
  }
}
