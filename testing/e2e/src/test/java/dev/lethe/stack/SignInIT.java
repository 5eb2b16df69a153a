package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.client.LetheClient;
import dev.lethe.client.People;
import dev.lethe.client.Request;
import dev.lethe.digest.Hmac;
import dev.lethe.ledger.Status;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import no.nav.security.mock.oauth2.MockOAuth2Server;
import no.nav.security.mock.oauth2.token.DefaultOAuth2TokenCallback;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Against mock-oauth2-server, a whole OpenID provider that signs real tokens. */
class SignInIT extends Desked {
  private final MockOAuth2Server provider = new MockOAuth2Server();

  @BeforeEach
  void startProvider() {
    provider.start(InetAddress.getLoopbackAddress(), 0);
    lake.onClose(provider::shutdown);
    deploy(
        "",
        "oidc: {issuer: '"
            + provider.issuerUrl("staff")
            + "', client_id: desk, client_secret: secret, roles_claim: realm.roles}");
  }

  private static String header(HttpResponse<String> answer, String name) {
    return answer
        .headers()
        .firstValue(name)
        .orElseThrow(() -> new AssertionError(answer.body()))
        .split(";")[0];
  }

  /** What the desk answers when the browser comes back from the provider. */
  private HttpResponse<String> signIn(Map<String, Object> claims, UnaryOperator<String> cookie) {
    provider.enqueueCallback(
        new DefaultOAuth2TokenCallback("staff", "user-7", "JWT", null, claims, 60));
    HttpResponse<String> start = Programs.send(to("/sign-in/provider").build());
    assertThat(header(start, "Location")).contains("code_challenge_method=S256");
    return Programs.send(
        HttpRequest.newBuilder(
                URI.create(header(Programs.get(header(start, "Location")), "Location")))
            .header("Cookie", cookie.apply(header(start, "Set-Cookie")))
            .build());
  }

  private static Map<String, Object> claims(String role, String key, Object value) {
    return Map.of(
        "realm",
        Map.of("roles", List.of("sales", role)),
        "email",
        "officer@example.com",
        key,
        value);
  }

  private String pageAfter(HttpResponse<String> signedIn, String path) {
    return Programs.send(to(path).header("Cookie", header(signedIn, "Set-Cookie")).build()).body();
  }

  @Test
  void staffGetTheRolesOfTheirClaimAndOnlyAVerifiedAddressAsTheirName() {
    assertThat(
            pageAfter(
                signIn(claims("lethe-approver", "email_verified", true), same -> same), "/exports"))
        .contains("officer@example.com", "No export is stored");
    assertThat(
            pageAfter(signIn(claims("viewer", "email_verified", false), same -> same), "/exports"))
        .contains("user-7", "needs the role approver");
  }

  @Test
  void nobodyElseGetsASession() {
    List<HttpResponse<String>> refused =
        List.of(
            signIn(claims("admin", "any", 1), same -> same),
            signIn(claims("viewer", "aud", "another"), same -> same),
            signIn(claims("viewer", "nonce", "another"), same -> same),
            signIn(claims("viewer", "iss", "https://another.example"), same -> same),
            signIn(claims("viewer", "iat", 4_000_000_000L), same -> same),
            signIn(claims("viewer", "any", 1), own -> "lethe-sign-in=another"));

    assertThat(refused)
        .extracting(HttpResponse::statusCode)
        .containsExactly(403, 403, 403, 403, 403, 400);
    assertThat(refused).allMatch(answer -> answer.headers().firstValue("Set-Cookie").isEmpty());
  }

  @Test
  void aNewAddressDoesNotLetSomeoneApproveTheirOwnRequest() {
    lake.configure(APPROVAL + rider(BY_EMAIL, "")).eraser();
    new LetheClient(lake.deployment().settings())
        .submit(
            Request.erase(People.of("rider", "rider-ann"), "C").withId("own"),
            "old@example.com",
            Hmac.sha256(provider.issuerUrl("staff") + " user-7"));
    String plan = lake.await("own", Status.AWAITING_APPROVAL).decisions().plan().plan();
    HttpResponse<String> signedIn =
        signIn(claims("approver", "email_verified", true), same -> same);
    String form =
        "plan="
            + plan
            + "&csrf="
            + StringUtils.substringBetween(
                pageAfter(signedIn, "/"), "name=\"csrf\" value=\"", "\"");

    assertThat(
            Programs.send(
                    to("/requests/own/approve")
                        .header("Cookie", header(signedIn, "Set-Cookie"))
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString(form))
                        .build())
                .body())
        .contains("You sent this request");
    assertThat(lake.book().find("own").orElseThrow().decisions().approver()).isEmpty();
  }
}
