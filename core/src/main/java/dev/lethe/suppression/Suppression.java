package dev.lethe.suppression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.SipHash;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.Term;
import java.time.Instant;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record of the suppressions topic, in JSON. A digest is the first 12 bytes, in hex, of the
 * HMAC-SHA-256 of a term under the suppression key.
 *
 * @param key the fingerprint of that key
 * @param hints 32 bits of SipHash-2-4 of each term's text, by which most records are cleared
 *     without an HMAC. A record may lack them
 * @param lift true only in records that earlier releases wrote for a lift. They are passed over
 */
public record Suppression(
    int format,
    String key,
    SubjectRef subject,
    Instant at,
    boolean lift,
    List<String> digests,
    @Nullable List<Integer> hints) {

  static final int FORMAT = 1;
  static final int DIGEST_BYTES = 12;

  public static Suppression of(Hmac key, SubjectRef subject, Instant at, Collection<Term> terms) {
    List<String> digests =
        terms.stream()
            .map(term -> HexFormat.of().formatHex(digest(key, term), 0, DIGEST_BYTES))
            .sorted()
            .toList();
    SipHash hinter = hinter(key);
    List<Integer> hints = terms.stream().map(term -> hinter.hint(term.text())).sorted().toList();
    return new Suppression(FORMAT, key.fingerprint(), subject, at, false, digests, hints);
  }

  /** Whether a lift from this time on spares a row. One of unknown age may be new, so it does. */
  public static boolean spares(@Nullable Instant lifted, @Nullable Instant rowTime) {
    return lifted != null && (rowTime == null || !rowTime.isBefore(lifted));
  }

  /** Its key is the digest of bytes that are not UTF-8, and so of no term. */
  static SipHash hinter(Hmac key) {
    return new SipHash(key.digest(new byte[] {(byte) 0xFF, 'h', 'i', 'n', 't'}));
  }

  /** All 32 bytes of a term's digest. */
  public static byte[] digest(Hmac key, Term term) {
    return key.digest((term.type() + '\0' + term.kind() + '\0' + term.text()).getBytes(UTF_8));
  }

  public byte[] encode() {
    return Json.write(this).getBytes(UTF_8);
  }

  public static Suppression decode(byte[] bytes) {
    return Json.read(
        new String(bytes, UTF_8), Suppression.class, "A record on the suppressions topic");
  }

  /** Empty for anything but a whole record of this format. */
  public static Optional<Suppression> tryDecode(byte[] bytes) {
    try {
      return Optional.of(decode(bytes)).filter(Suppression::isWhole);
    } catch (Refusal garbage) {
      return Optional.empty();
    }
  }

  private boolean isWhole() {
    return format == FORMAT
        && Stream.of(key, subject, at, digests).allMatch(Objects::nonNull)
        && digests.stream()
            .allMatch(
                digest ->
                    digest != null
                        && digest.length() == 2 * DIGEST_BYTES
                        && digest.chars().allMatch(HexFormat::isHexDigit))
        && (hints == null || hints.stream().allMatch(Objects::nonNull));
  }

  public static boolean isOfANewerFormat(byte[] bytes) {
    return Json.readOrMissing(new String(bytes, UTF_8)).path("format").asLong() > FORMAT;
  }
}
