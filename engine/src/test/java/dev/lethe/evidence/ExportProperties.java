package dev.lethe.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.crypto.tink.subtle.Ed25519Sign;
import dev.lethe.digest.Hmac;
import dev.lethe.fixture.Setups;
import dev.lethe.keys.Keys;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.ledger.Entry;
import dev.lethe.ledger.Event;
import dev.lethe.ledger.Evidence;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.Reason;
import dev.lethe.record.JsonRecords;
import dev.lethe.request.Incoming;
import dev.lethe.store.RowLog;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import dev.lethe.wire.SignedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.io.FileUtils;

class ExportProperties {
  private static List<String> export;
  private static List<VerifyingKey> keys;
  private static String head;

  // The same entries with nothing random in them, so that the seed alone decides each try.
  private static final List<String> FIXED = new ArrayList<>();
  private static List<VerifyingKey> fixedKeys;
  private static String fixedHead = Entry.START;

  @net.jqwik.api.lifecycle.BeforeContainer
  static void writeLedger() throws IOException, GeneralSecurityException {
    Path folder = Files.createTempDirectory("lethe-ledger");
    Deployment deployment =
        Setups.deployment(folder, "", Setups.contract("t", "name: a, type: string"));
    for (int i = 0; i < 2; i++) {
      Evidence evidence =
          new Incoming.Refused("q" + i, "Zoë's \"case\" <1>", "rider", Reason.MALFORMED, "A note.")
              .evidence();
      new Ledger(deployment.settings(), Clock.systemUTC(), entry -> {})
          .append(
              () ->
                  List.of(
                      new Event.Takeover(1),
                      evidence,
                      new Event.HoldPlaced(
                          "h",
                          "c",
                          null,
                          "rider",
                          List.of(new SubjectRef(-1)),
                          List.of("ab"),
                          "")));
      deployment.keys().rotate(Keys.Purpose.SIGNING);
    }
    export = Export.lines(deployment.settings());
    keys = deployment.keys().signer().publicKeys();
    head = verify(export, keys, null).head();
    FileUtils.deleteDirectory(folder.toFile());
    signAgain();
  }

  private static void signAgain() throws GeneralSecurityException {
    Ed25519Sign.KeyPair pair = Ed25519Sign.KeyPair.newKeyPairFromSeed(new byte[32]);
    fixedKeys =
        VerifyingKey.fromPem(
            "-----BEGIN PUBLIC KEY-----MCowBQYDK2VwAyEA"
                + Base64.getEncoder().encodeToString(pair.getPublicKey())
                + "-----END PUBLIC KEY-----");
    for (String line : export) {
      Map<String, Object> fields = JsonRecords.read(line);
      fields.keySet().removeAll(List.of(SignedText.HASH, SignedText.SIGNATURE));
      fields.put("event_id", "e" + FIXED.size());
      fields.put("occurred_at", "2026-01-01T00:00:00Z");
      fields.put("evidence_key", "0123456789abcdef");
      fields.put("key_id", fixedKeys.get(0).id());
      fields.put("previous", fixedHead);
      String signed = SignedText.canonical(fields);
      fixedHead = Hmac.sha256(signed);
      byte[] signature = new Ed25519Sign(pair.getPrivateKey()).sign(signed.getBytes(UTF_8));
      FIXED.add(
          Export.line(
              new RowLog.Row(0, signed, fixedHead, Base64.getEncoder().encodeToString(signature))));
    }
  }

  private static Verifier.Result verify(
      List<String> lines, List<VerifyingKey> publicKeys, String knownHead) {
    Verifier verifier = new Verifier(publicKeys, knownHead);
    lines.forEach(verifier::read);
    return verifier.result();
  }

  @Example
  void exportVerifiesAcrossARotationAndOnlyWithItsKeys() {
    assertThat(verify(export, keys, head))
        .isEqualTo(new Verifier.Result(true, 6, head, null, null));
    assertThat(verify(export, keys.subList(0, 1), null).firstBadEntry()).isEqualTo(4);
  }

  @Example
  void cutEndShowsOnlyAgainstAKnownHead() {
    assertThat(verify(export.subList(0, 5), keys, null).valid()).isTrue();
    assertThat(verify(export.subList(0, 5), keys, head).firstBadEntry()).isEqualTo(6);
  }

  @Property(tries = 1000, seed = "20261225")
  void everyChangeIsCaughtAtItsEntry(@ForAll Random random) {
    List<String> lines = new ArrayList<>(FIXED);
    int at = random.nextInt(lines.size());
    String line = lines.get(at);
    int column = random.nextInt(line.length() - 1);
    char other = (char) ('!' + random.nextInt(94));
    switch (random.nextInt(7)) {
      case 0 -> lines.remove(at);
      case 1 -> lines.add(at, FIXED.get((at + 1 + random.nextInt(5)) % 6));
      case 2 -> {
        at = Math.min(at, 4);
        Collections.swap(lines, at, at + 1);
      }
      case 3 -> lines.set(at, line.substring(0, column) + line.substring(column + 1));
      case 4 -> lines.set(at, line.substring(0, column) + other + line.substring(column));
      case 5 ->
          lines.set(
              at,
              line.substring(0, column)
                  + (line.charAt(column) == other ? '\u00e9' : other)
                  + line.substring(column + 1));
      default -> lines.set(at, line.replaceFirst("\\{", "{\"added\":null,"));
    }
    // In JSON, \/ is another spelling of /, and so no change.
    boolean same = lines.stream().map(one -> one.replace("\\/", "/")).toList().equals(FIXED);
    assertThat(verify(lines, fixedKeys, fixedHead).firstBadEntry())
        .isEqualTo(same ? null : Long.valueOf(at + 1));
  }

  @Example
  void anotherSpellingOfTheSameJsonVerifies() {
    List<String> lines = FIXED.stream().map(line -> line.replace("/", "\\/")).toList();
    assertThat(lines).isNotEqualTo(FIXED);
    assertThat(verify(lines, fixedKeys, fixedHead).valid()).isTrue();
  }
}
