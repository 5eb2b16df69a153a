package dev.lethe.desk;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jwt.JWT;
import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.Scope;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.auth.ClientSecretBasic;
import com.nimbusds.oauth2.sdk.auth.Secret;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponse;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponseParser;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.lethe.digest.Hmac;
import dev.lethe.settings.DeskSettings;
import dev.lethe.text.Words;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Signs staff in at an OpenID Connect provider, by the code flow with PKCE. */
final class Provider {
  static final Duration ATTEMPT_LIFE = Duration.ofMinutes(10);

  private static final int WAIT_MILLIS = 10_000;
  private static final int MOST_ATTEMPTS = 10_000;

  private record Attempt(Nonce nonce, CodeVerifier verifier) {}

  private final Cache<String, Attempt> attempts =
      CacheBuilder.newBuilder().expireAfterWrite(ATTEMPT_LIFE).maximumSize(MOST_ATTEMPTS).build();
  private final Supplier<OIDCProviderMetadata> metadata =
      Suppliers.memoizeWithExpiration(this::discover, Duration.ofHours(1));
  private final DeskSettings.Oidc settings;

  Provider(DeskSettings.Oidc settings) {
    this.settings = settings;
  }

  private OIDCProviderMetadata discover() {
    try {
      return OIDCProviderMetadata.resolve(new Issuer(settings.issuer()), WAIT_MILLIS, WAIT_MILLIS);
    } catch (GeneralException | IOException failure) {
      throw new Problem(
          503,
          "The sign-in provider does not answer as its issuer should. Check desk.oidc.issuer, or"
              + " sign in with a token.");
    }
  }

  /** Where to send the browser. */
  URI begin(String state, URI callback) {
    Attempt attempt = new Attempt(new Nonce(), new CodeVerifier());
    attempts.put(state, attempt);
    Scope scope = new Scope("openid", "email", "profile");
    // Some providers give the claim only under a scope of its name.
    Optional.ofNullable(metadata.get().getScopes())
        .filter(offered -> offered.contains(settings.rolesClaim()))
        .ifPresent(offered -> scope.add(settings.rolesClaim()));
    return new AuthenticationRequest.Builder(
            ResponseType.CODE, scope, new ClientID(settings.clientId()), callback)
        .endpointURI(metadata.get().getAuthorizationEndpointURI())
        .state(new State(state))
        .nonce(attempt.nonce())
        .codeChallenge(attempt.verifier(), CodeChallengeMethod.S256)
        .build()
        .toURI();
  }

  Staff finish(String state, String code, URI callback) {
    Attempt attempt = attempts.asMap().remove(state);
    if (attempt == null || code.isEmpty()) {
      throw new Problem(400, "The sign-in was declined or took too long. Try again.");
    }
    ClientID client = new ClientID(settings.clientId());
    HTTPRequest exchange =
        new TokenRequest.Builder(
                metadata.get().getTokenEndpointURI(),
                new ClientSecretBasic(client, new Secret(settings.clientSecret())),
                new AuthorizationCodeGrant(
                    new AuthorizationCode(code), callback, attempt.verifier()))
            .build()
            .toHTTPRequest();
    exchange.setConnectTimeout(WAIT_MILLIS);
    exchange.setReadTimeout(WAIT_MILLIS);
    try {
      JWT token =
          OIDCTokenResponseParser.parse(exchange.send()) instanceof OIDCTokenResponse answer
              ? answer.getOIDCTokens().getIDToken()
              : null;
      if (token == null
          || !(token.getHeader().getAlgorithm() instanceof JWSAlgorithm algorithm)
          || !JWSAlgorithm.Family.SIGNATURE.contains(algorithm)) {
        throw new Problem(
            403,
            "The provider gave no signed ID token. Check desk.oidc.client_id and client_secret.");
      }
      return staff(
          new IDTokenValidator(
                  metadata.get().getIssuer(),
                  client,
                  algorithm,
                  metadata.get().getJWKSetURI().toURL(),
                  new DefaultResourceRetriever(WAIT_MILLIS, WAIT_MILLIS))
              .validate(token, attempt.nonce())
              .toJSONObject());
    } catch (BadJOSEException forged) {
      throw new Problem(
          403,
          "The provider's ID token is not for this desk and this sign-in, or has expired. Try"
              + " again.");
    } catch (GeneralException | IOException | JOSEException failure) {
      throw new Problem(
          503, "The sign-in provider gave no usable answer. Try again, or sign in with a token.");
    }
  }

  private Staff staff(Map<String, Object> claims) {
    Object claim = claims.get(settings.rolesClaim());
    if (claim == null) {
      claim = claims;
      for (String step : settings.rolesClaim().split("\\.", -1)) {
        claim = claim instanceof Map<?, ?> inner ? inner.get(step) : null;
      }
    }
    Set<Role> roles = EnumSet.noneOf(Role.class);
    for (Object group : claim instanceof List<?> list ? list : Collections.singleton(claim)) {
      String name = String.valueOf(group).toLowerCase(Locale.ROOT).replaceFirst("^/?(lethe-)?", "");
      Words.parse(Role.class, name).ifPresent(roles::add);
    }
    if (roles.isEmpty()) {
      throw new Problem(
          403,
          "Your account has none of the roles viewer, requester and approver. Ask whoever manages"
              + " your sign-in for one.");
    }
    // An address that nobody has checked could be a colleague's.
    boolean verified = Boolean.parseBoolean(String.valueOf(claims.get("email_verified")));
    return new Staff(
        String.valueOf(claims.get(verified && claims.get("email") != null ? "email" : "sub")),
        roles,
        Hmac.sha256(settings.issuer() + " " + claims.get("sub")));
  }
}
