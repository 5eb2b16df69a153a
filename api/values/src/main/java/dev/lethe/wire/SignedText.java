package dev.lethe.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.json.Json;
import java.util.Map;
import java.util.TreeMap;

/** The text of a ledger entry, as its signer and its verifier must both spell it. */
public final class SignedText {
  /** What the first entry has for the hash before it. */
  public static final String START = "0".repeat(64);

  /** A field that a line of an export has beside the signed ones. */
  public static final String HASH = "hash";

  /** The other such field. */
  public static final String SIGNATURE = "signature";

  private SignedText() {}

  /** The one spelling of a JSON value that is hashed and signed. */
  public static String canonical(Object value) {
    return Json.write(sorted(Json.tree(value)));
  }

  private static Object sorted(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(SignedText::sorted).toList();
    }
    Map<String, Object> fields = new TreeMap<>();
    value.properties().forEach(field -> fields.put(field.getKey(), sorted(field.getValue())));
    return value.isObject() ? fields : value;
  }
}
