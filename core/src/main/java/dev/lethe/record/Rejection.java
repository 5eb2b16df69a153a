package dev.lethe.record;

import dev.lethe.text.Words;
import org.jspecify.annotations.Nullable;

/** A record cannot be accepted. It carries a code and a contract's field name, and no data. */
public final class Rejection extends RuntimeException {
  /** Why a record was rejected. The names are published, in lower case. */
  public enum Code {
    UNKNOWN_FORMAT("is neither a JSON object nor in Confluent framing"),
    UNKNOWN_SCHEMA("names no schema that the registry has"),
    MALFORMED_AVRO("does not match its Avro schema"),
    MALFORMED_JSON("is not one well-formed JSON object in UTF-8"),
    REPEATED_KEY("has a key twice"),
    TOO_LARGE("is over the size limit (16 MiB, or the masked topic's)"),
    TOO_DEEP("is nested past the limit of 64 levels"),
    NO_DECLARED_FIELD("has none of the contract's fields"),
    BAD_KEY("is a tombstone whose Kafka key is not the table's primary key"),
    BAD_PARTITION(
        "is a partition column, and its value is too long for a folder's name or holds a NUL"),
    MISSING_REQUIRED("is required, and has no value"),
    TYPE_MISMATCH("does not convert to the contract's type without loss"),
    UNUSABLE_SCHEMA(
        "names a schema that is not valid, whose references define one type in two ways, or that"
            + " has an ENCRYPT_PAYLOAD rule"),
    MALFORMED_PROTOBUF("does not match its Protobuf schema"),
    SCHEMA_MISMATCH("does not pass its JSON Schema"),
    UNSENT_KEY(
        "tells which row or person this is, and the source left it out as a large value. Set"
            + " REPLICA IDENTITY FULL on the source table"),
    NOT_A_CHANGE("has Debezium's envelope, and an operation or a row that cannot be read"),
    UNKNOWN_UNIT(
        "is a time or a decimal that cannot be read without its schema. Set"
            + " value.converter.schemas.enable=true and key.converter.schemas.enable=true on the"
            + " connector, or time.precision.mode=isostring and decimal.handling.mode=string"),
    ENCRYPTED_ID(
        "says who a person is, and an ENCRYPT rule of its schema has the producer encrypt it, so no"
            + " erasure would find the record. Take the field's tag out of that rule, and send the"
            + " record again"),
    SCHEMA_TOO_SLOW(
        "takes its JSON Schema too many steps to check. Simplify the schema's patterns, or its"
            + " choices that refer to themselves");

    private final String meaning;

    Code(String meaning) {
      this.meaning = meaning;
    }

    /** What is wrong, to follow the name of a field or "the record". */
    public String meaning() {
      return meaning;
    }
  }

  private final Code code;
  private final @Nullable String field;

  public Rejection(Code code) {
    this(code, null);
  }

  public Rejection(Code code, @Nullable String field) {
    super(
        (field == null ? "the record" : "'" + field + "'")
            + " "
            + code.meaning
            + " ("
            + Words.of(code)
            + ")",
        null,
        false,
        false);
    this.code = code;
    this.field = field;
  }

  public Code code() {
    return code;
  }

  public @Nullable String field() {
    return field;
  }
}
