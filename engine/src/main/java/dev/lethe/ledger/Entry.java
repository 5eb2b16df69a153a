package dev.lethe.ledger;

import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Signer;
import dev.lethe.store.RowLog;
import dev.lethe.wire.SignedText;
import java.time.Instant;

/**
 * A ledger entry as it is stored. {@code signed} is one JSON object with sorted keys and no spaces:
 * the event's fields and those of its {@link Header}. {@code hash} is its SHA-256, which the next
 * entry repeats, and {@code signature} is Ed25519 over the same bytes.
 */
public record Entry(Header header, Event event, String signed, String hash, String signature) {
  public static final int FORMAT = 1;

  /** What the first entry has for the hash before it. */
  public static final String START = SignedText.START;

  /**
   * An entry's place in the chain.
   *
   * @param evidenceKey the fingerprint of the key behind the entry's digests
   * @param checked whether its signer had verified all the entries before it
   */
  public record Header(
      int format,
      long sequence,
      String previous,
      String eventId,
      Instant occurredAt,
      String keyId,
      String evidenceKey,
      boolean checked) {}

  static Entry sign(Header header, Event event, Signer signer) {
    String signed = SignedText.canonical(Json.tree(event).setAll(Json.tree(header)));
    return new Entry(header, event, signed, Hmac.sha256(signed), signer.sign(signed));
  }

  /** What a row says, still unchecked. */
  public static Entry of(RowLog.Row row) {
    return parse(row.entry(), row.hash(), row.signature());
  }

  public RowLog.Row row() {
    return new RowLog.Row(header.sequence(), signed, hash, signature);
  }

  static Entry parse(String signed, String hash, String signature) {
    Header header = Json.read(signed, Header.class, "A ledger entry");
    if (header.format() > FORMAT) {
      throw new Refusal("The ledger was written by a newer Lethe. Upgrade this one.");
    }
    return new Entry(
        header,
        Json.read(signed, Event.class, "Ledger entry " + header.sequence()),
        signed,
        hash,
        signature);
  }
}
