package dev.lethe.desk;

import dev.lethe.digest.Hmac;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/** Signing in, by a token or at the provider, and signing out. */
final class SignInPage {
  private final Pages pages;
  private final Sessions sessions;
  private final Tokens tokens;
  private final Optional<Provider> provider;
  private final URI callback;

  SignInPage(Pages pages, Sessions sessions, Tokens tokens, Optional<Provider> provider, URI desk) {
    this.pages = pages;
    this.sessions = sessions;
    this.tokens = tokens;
    this.provider = provider;
    this.callback = desk.resolve("/sign-in/callback");
  }

  List<Route> routes() {
    return List.of(
        Route.get("/sign-in", Route.Access.ANYONE, call -> show(call, new Model())),
        Route.post("/sign-in", Route.Access.ANYONE, Pages.form(this::byToken, this::show)),
        Route.get(
            "/sign-in/provider", Route.Access.ANYONE, Pages.form(this::toProvider, this::show)),
        Route.get(
            "/sign-in/callback", Route.Access.ANYONE, Pages.form(this::fromProvider, this::show)),
        Route.post(
            "/sign-out",
            Route.Access.STAFF,
            call -> {
              sessions.end(call.http());
              call.redirect("/sign-in");
            }));
  }

  private void show(Call call, Model model) {
    pages.show(call, "sign-in", "", "Sign in", model.with("provider", provider.isPresent()));
  }

  private void byToken(Call call) {
    String hash = Hmac.sha256(call.field("token"));
    sessions.begin(
        call.http(),
        tokens
            .find(hash)
            .orElseThrow(() -> new Problem(403, "That token is not known, or has been revoked.")),
        hash);
    call.redirect("/");
  }

  private void toProvider(Call call) {
    String state = Hmac.randomHex();
    URI there = provider().begin(state, callback);
    sessions.setCookie(call.http(), "sign-in", state, Provider.ATTEMPT_LIFE);
    call.redirect(there.toString());
  }

  // The cookie ties the answer to the browser that asked, so nobody can be signed in as another.
  private void fromProvider(Call call) {
    String state = call.query("state");
    if (!sessions.cookie(call.http(), "sign-in").equals(Optional.of(state))) {
      throw new Problem(
          400,
          "The sign-in did not begin in this browser at "
              + callback.resolve("/")
              + ". Try again there.");
    }
    sessions.begin(call.http(), provider().finish(state, call.query("code"), callback), null);
    call.redirect("/");
  }

  private Provider provider() {
    return provider.orElseThrow(
        () -> new Problem(404, "This desk has no sign-in provider. Use a token."));
  }
}
