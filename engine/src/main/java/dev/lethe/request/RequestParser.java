package dev.lethe.request;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Range;
import dev.lethe.contract.FieldType;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.id.SubjectIds;
import dev.lethe.ledger.Reason;
import dev.lethe.record.Conversions;
import dev.lethe.record.RecordDecoder;
import dev.lethe.record.Rejection;
import dev.lethe.record.Values;
import dev.lethe.schemas.ErasureRequest;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Words;
import dev.lethe.wire.Confirmation;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a request strictly. What it says of a bad one repeats none of the request's text. */
public final class RequestParser {
  public static final int TEXT_LENGTH = 200;
  private static final List<String> KEYS =
      ErasureRequest.getClassSchema().getFields().stream().map(Schema.Field::name).toList();

  private final Settings settings;
  private final Map<String, @Nullable Object> fields;
  private final List<String> possibleIds = new ArrayList<>();

  private RequestParser(Settings settings, Map<String, @Nullable Object> fields) {
    this.settings = settings;
    this.fields = fields;
    // Under a misspelt key the ids are still ids.
    fields.forEach(
        (key, value) -> {
          if (key.equals("subject_ids")
              || (!KEYS.contains(key) && fields.get("subject_ids") == null)) {
            texts(value).forEach(possibleIds::add);
          }
        });
  }

  /** {@code madeUpId} stands in where the request's own id is missing or could name someone. */
  public static Incoming parse(
      Settings settings,
      RecordDecoder decoder,
      byte @Nullable [] value,
      byte @Nullable [] schemaHeader,
      String madeUpId) {
    try {
      return parse(
          settings, decoder.decode(value == null ? new byte[0] : value, schemaHeader), madeUpId);
    } catch (Rejection unreadable) {
      return new Incoming.Refused(
          madeUpId,
          null,
          null,
          unreadable.code() == Rejection.Code.UNKNOWN_SCHEMA
              ? Reason.UNKNOWN_SCHEMA
              : Reason.MALFORMED,
          "The request cannot be read: " + unreadable.getMessage() + ".");
    }
  }

  public static Incoming parse(
      Settings settings, Map<String, @Nullable Object> fields, String madeUpId) {
    RequestParser parser = new RequestParser(settings, fields);
    try {
      return parser.request();
    } catch (Invalid invalid) {
      String type =
          fields.get("subject_type") instanceof String name && settings.subjects().containsKey(name)
              ? name
              : null;
      return new Incoming.Refused(
          requireNonNullElse(parser.safe("request_id"), madeUpId),
          parser.safe("case_ref"),
          type,
          invalid.reason,
          Faults.describe(invalid),
          type == null ? null : parser.named(settings.subject(type)));
    }
  }

  /** Whom a bad request may have meant, so that its texts can be screened as any other's. */
  private Incoming.@Nullable Named named(SubjectType type) {
    List<String> values =
        possibleIds.stream().filter(id -> SubjectIds.fault(id).isEmpty()).distinct().toList();
    Object given = fields.get("subject_link");
    SubjectType.Link link = given instanceof String name ? type.link(name).orElse(null) : null;
    return values.isEmpty()
            || values.size() > Limits.IDS_PER_REQUEST
            || (given != null && link == null)
        ? null
        : new Incoming.Named(type, link, values);
  }

  private Incoming.Request request() {
    refuseSlips();
    List<String> ids = ids();
    for (String key : List.of("request_id", "case_ref", "requested_by")) {
      if (text(key).filter(text -> SubjectIds.occurIn(text, ids)).isPresent()) {
        throw new Invalid(
            Reason.ID_IN_TEXT,
            key + " contains a subject id, and evidence must name no one. Use other text.");
      }
    }
    String requestId = text("request_id").orElseThrow(() -> malformed("request_id is missing."));
    String typeName = text("subject_type").orElseThrow(() -> malformed("subject_type is missing."));
    SubjectType type = settings.subjects().get(typeName);
    if (type == null) {
      throw new Invalid(
          Reason.UNKNOWN_SUBJECT_TYPE,
          "subject_type is not in the settings. "
              + Words.suggest(typeName, settings.subjects().keySet()));
    }
    boolean dryRun = flag("dry_run", true);
    if (!dryRun && !Confirmation.ERASE.equals(fields.get("confirm"))) {
      throw new Invalid(Reason.NOT_CONFIRMED, "An apply needs confirm=ERASE. Nothing was changed.");
    }
    if (!dryRun && text("case_ref").isEmpty()) {
      throw new Invalid(Reason.NO_CASE, "An apply needs a case reference. Nothing was changed.");
    }
    return new Incoming.Request(
        requestId,
        type,
        ids,
        dryRun,
        text("case_ref").orElse(null),
        text("plan_id").orElse(null),
        flag("allow_bulk", false),
        requestedAt(),
        text("subject_link").map(name -> link(type, name)).orElse(null));
  }

  private static SubjectType.Link link(SubjectType type, String name) {
    Optional<SubjectType.Link> link = type.link(name);
    if (link.isEmpty()) {
      List<String> names = type.links().stream().map(SubjectType.Link::name).toList();
      throw malformed(
          "subject_link is no link of this subject type. " + Words.suggest(name, names));
    }
    return link.get();
  }

  // Other keys may be a producer's own, but a misspelt plan_id would skip its guard in silence.
  private void refuseSlips() {
    for (String key : fields.keySet()) {
      String plain = key.replaceAll("[_\\s-]", "").toLowerCase(Locale.ROOT);
      for (String known : KEYS) {
        String wanted = known.replace("_", "");
        if (!fields.containsKey(known) && (plain.equals(wanted) || wanted.equals(plain + "s"))) {
          throw malformed("A key is misspelt. Write it as " + known + ".");
        }
      }
    }
  }

  private List<String> ids() {
    if (!(fields.get("subject_ids") instanceof List<?> given) || given.isEmpty()) {
      throw malformed("subject_ids must be a list of at least one id.");
    }
    if (given.size() > Limits.IDS_PER_REQUEST) {
      throw new Invalid(
          Reason.TOO_MANY_IDS, "subject_ids is over the limit of 10,000. Split the request.");
    }
    List<String> ids = new ArrayList<>();
    for (Object item : given) {
      String place = "Item " + (ids.size() + 1) + " of subject_ids ";
      boolean whole =
          item instanceof Long || (item instanceof BigDecimal number && number.scale() == 0);
      if (item == null || !(item instanceof String || whole)) {
        throw malformed(place + "is neither text nor a whole number.");
      }
      String id = Values.text(item);
      Optional<String> fault = SubjectIds.fault(id);
      if (fault.isPresent()) {
        throw malformed(place + fault.get() + ".");
      }

      ids.add(id);
    }
    return ids;
  }

  private Optional<String> text(String key) {
    Object value = fields.get(key);
    if (value != null && !isPrintable(value)) {
      throw malformed(key + " must be text of up to 200 characters, on one line.");
    }
    return Optional.ofNullable((String) value).filter(text -> !text.isBlank());
  }

  /** Whether a value may stand in evidence and on a terminal. */
  public static boolean isPrintable(Object value) {
    return value instanceof String text
        && text.length() <= TEXT_LENGTH
        && text.chars().noneMatch(Character::isISOControl);
  }

  private @Nullable String safe(String key) {
    return fields.get(key) instanceof String text
            && isPrintable(text)
            && !text.isBlank()
            && !SubjectIds.occurIn(text, possibleIds)
        ? text
        : null;
  }

  private boolean flag(String key, boolean absent) {
    if (requireNonNullElse(fields.get(key), absent) instanceof Boolean flag) {
      return flag;
    }
    throw malformed(key + " must be true or false, without quotes.");
  }

  private @Nullable Instant requestedAt() {
    Object value = fields.get("requested_at");
    // Protobuf gives zero for a number that was not set.
    if (value == null || value.equals("") || value.equals(0L)) {
      return null;
    }
    Object time =
        value instanceof Long millis
            ? Instant.ofEpochMilli(millis)
            : value instanceof String text ? text.replaceFirst("(\\.\\d{3})\\d+", "$1") : value;
    // The year tells seconds from milliseconds, which would make the request decades overdue.
    return Conversions.convert(time, FieldType.Primitive.TIMESTAMP)
        .map(Instant.class::cast)
        .filter(at -> Range.closedOpen(1980, 3000).contains(at.atZone(ZoneOffset.UTC).getYear()))
        .orElseThrow(
            () -> malformed("requested_at must be an ISO 8601 time, or milliseconds since 1970."));
  }

  private static Stream<String> texts(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return Stream.concat(map.keySet().stream(), map.values().stream())
          .flatMap(RequestParser::texts);
    }
    if (value instanceof List<?> list) {
      return list.stream().flatMap(RequestParser::texts);
    }
    return Stream.ofNullable(value)
        .map(Values::text)
        .flatMap(
            text -> Stream.concat(Stream.of(text), Pattern.compile("[,;]").splitAsStream(text)));
  }

  private static Invalid malformed(String note) {
    return new Invalid(Reason.MALFORMED, note);
  }

  private static final class Invalid extends Refusal {
    private final Reason reason;

    Invalid(Reason reason, String note) {
      super(note);
      this.reason = reason;
    }
  }
}
