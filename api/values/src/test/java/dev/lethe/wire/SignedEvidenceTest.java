package dev.lethe.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.keys.VerifyingKey;
import dev.lethe.schemas.ErasureEvidence;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.apache.avro.specific.SpecificDatumWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SignedEvidenceTest {
  /** Each takes one byte here, and no reader of the signed text needs it. */
  private static final int FIELDS_AFTER_SIGNATURE = 2;

  private static final String SIGNED = "{\"kind\":\"erasure\"}";

  private List<VerifyingKey> keys;
  private byte[] signature;

  @BeforeEach
  void sign() throws GeneralSecurityException {
    KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    byte[] der = pair.getPublic().getEncoded();
    keys = List.of(new VerifyingKey(Arrays.copyOfRange(der, der.length - 32, der.length)));
    Signature signer = Signature.getInstance("Ed25519");
    signer.initSign(pair.getPrivate());
    signer.update(SIGNED.getBytes(UTF_8));
    signature = signer.sign();
  }

  private static byte[] record(String signed, byte[] signature) {
    ErasureEvidence evidence = new ErasureEvidence();
    evidence.setEventId("e");
    evidence.setRequestId("r");
    evidence.setTable("riders");
    evidence.setStatus("applied");
    evidence.setOccurredAt(Instant.EPOCH);
    evidence.setNotes(List.of("one", "two"));
    evidence.setNotCovered(List.of());
    evidence.setSigned(signed);
    evidence.setSignature(Base64.getEncoder().encodeToString(signature));
    return Framing.frame(
        1,
        out ->
            new SpecificDatumWriter<ErasureEvidence>(
                    evidence.getSchema(), evidence.getSpecificData())
                .write(evidence, out));
  }

  @Test
  void onlyTheTextThatWasSignedIsAnEntry() {
    assertThat(SignedEvidence.entry(keys, record(SIGNED, signature))).contains(SIGNED);
    assertThat(SignedEvidence.entry(keys, record(SIGNED + " ", signature))).isEmpty();
    assertThat(SignedEvidence.entry(keys, record(SIGNED, Arrays.copyOf(signature, 65)))).isEmpty();
  }

  @Test
  void damagedRecordIsPassedOver() {
    byte[] whole = record(SIGNED, signature);
    for (int length = 0; length < whole.length - FIELDS_AFTER_SIGNATURE; length++) {
      assertThat(SignedEvidence.entry(keys, Arrays.copyOf(whole, length))).isEmpty();
    }
    Random random = new Random(27);
    for (int round = 0; round < 5000; round++) {
      byte[] damaged = whole.clone();
      for (int at = random.nextInt(50), left = 1 + random.nextInt(10); left > 0; left--) {
        damaged[at++] = (byte) random.nextInt();
      }
      assertThat(SignedEvidence.entry(List.of(), damaged)).isEmpty();
    }
  }
}
