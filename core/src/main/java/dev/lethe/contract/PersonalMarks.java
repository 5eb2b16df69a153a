package dev.lethe.contract;

import static java.util.stream.Collectors.toSet;

import dev.lethe.fault.Location;
import dev.lethe.yaml.Yaml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads the free-form tags, classifications and custom properties by which one contract marks
 * personal data. A mention that is neither a clear yes nor a clear no is kept for {@code check}.
 */
final class PersonalMarks {
  private static final Set<String> MENTIONS =
      words("pii phi spii personal personally personaldata");
  private static final Set<String> DENIALS = words("no non not false none off 0");
  private static final Set<String> NEUTRAL =
      words(
          "true yes on 1 is has contains data information info identifiable identifying tag flag"
              + " field column class classification category type kind level privacy gdpr"
              + " compliance");
  private static final Set<String> KINDS =
      words(
          "direct indirect quasi identifier id high medium low sensitive restricted confidential"
              + " special contact email phone name address birth dob ssn ip location health"
              + " financial");

  /** Keys that say what a field is or holds, and not how it is classed. */
  private static final Set<String> NO_MARKS =
      words(
          "name physicalName businessName id title table_name dataset type logicalType physicalType"
              + " logicalTypeOptions properties items schema model examples accepted_values"
              + " extraction_examples extraction_task quality rules foreign_key masking"
              + " masking_format security_groups transformLogic transformSourceObjects"
              + " transformDescription authoritativeDefinitions relationships encryptedName"
              + " fields columns values keys $ref example enum tests data_tests constraints");

  private enum Reading {
    YES,
    NO,
    UNCLEAR
  }

  /** A label's words. In prose, only the abbreviations count, and never as a yes. */
  private record Label(List<String> words, boolean prose, Location location) {
    Reading reading() {
      List<String> others =
          words.stream()
              .filter(word -> !MENTIONS.contains(word) && !NEUTRAL.contains(word))
              .toList();
      if (prose) {
        return String.join(" ", words)
                .matches("(?s).*\\b((no|non|not|without) (\\w+ )?p[ih]i|p[ih]i free)\\b.*")
            ? Reading.NO
            : Reading.UNCLEAR;
      }
      if (others.size() == 1 && DENIALS.containsAll(others)) {
        return Reading.NO;
      }
      return KINDS.containsAll(others) ? Reading.YES : Reading.UNCLEAR;
    }

    /** Whether an unclear label of a table ends with a field's name. */
    boolean mayName(Field field) {
      List<String> name = split(field.name());
      return reading() == Reading.UNCLEAR
          && !prose
          && !name.isEmpty()
          && words.size() > name.size()
          && words.subList(words.size() - name.size(), words.size()).equals(name);
    }
  }

  private final Map<String, Location> unclear = new LinkedHashMap<>();

  /** With {@code denied}, the field says in so many words that it is not personal. */
  boolean isPersonal(String path, Yaml field, boolean denied) {
    List<Label> labels = labels("", field).filter(label -> label.reading() != Reading.NO).toList();
    if (!denied && labels.stream().anyMatch(label -> label.reading() == Reading.YES)) {
      return true;
    }
    labels.stream()
        .filter(label -> !(denied && label.prose()))
        .findFirst()
        .ifPresent(label -> unclear.put(path, label.location()));
    return false;
  }

  /** The marks that led to nothing, those on the table itself among them. */
  List<Contract.UnreadMark> unread(List<Field> fields, List<Yaml> table) {
    List<Field> all = fields.stream().flatMap(Field::withNested).toList();
    Set<String> personal =
        fields.stream()
            .flatMap(Field::outermostPersonal)
            .flatMap(Field::withNested)
            .map(Field::path)
            .collect(toSet());
    List<Field> plain =
        all.stream()
            .filter(field -> field.withNested().map(Field::path).noneMatch(personal::contains))
            .toList();
    List<Contract.UnreadMark> unread = new ArrayList<>();
    List<Label> labels =
        table.stream()
            .flatMap(part -> labels("", part))
            .filter(label -> label.reading() != Reading.NO)
            .toList();
    for (Field field : plain) {
      Optional<Location> naming =
          labels.stream().filter(label -> label.mayName(field)).map(Label::location).findFirst();
      Location at = unclear.getOrDefault(field.path(), naming.orElse(null));
      if (at != null) {
        unread.add(new Contract.UnreadMark(field.path(), at));
      }
    }
    if (unread.isEmpty() && plain.size() == all.size() && !labels.isEmpty()) {
      unread.add(new Contract.UnreadMark(null, labels.get(0).location()));
    }
    return unread;
  }

  private static Stream<Label> labels(String above, Yaml value) {
    if (value.isList()) {
      return value.items().stream().flatMap(item -> labels(above, item));
    }
    if (value.find("property").isText()) {
      return labels(value.get("property").text(), value.get("value"));
    }
    if (value.isMap()) {
      return value.entries().entrySet().stream()
          .filter(entry -> !above.isEmpty() || !NO_MARKS.contains(entry.getKey()))
          .flatMap(
              entry ->
                  labels(
                      entry.getKey().equals("tags") ? "tag" : above + " " + entry.getKey(),
                      entry.getValue()));
    }
    boolean prose = above.matches("(?s).*\\b(description|purpose|usage|limitations)\\b.*");
    List<String> words = value.isText() ? split(above + " " + value.text()) : List.of();
    return words.stream().anyMatch(prose ? Set.of("pii", "phi")::contains : MENTIONS::contains)
        ? Stream.of(new Label(words, prose, value.location()))
        : Stream.empty();
  }

  private static List<String> split(String text) {
    return Pattern.compile("[^\\p{L}\\p{N}]+|(?<=[a-z])(?=[A-Z])|(?<=P[IH]I)(?=[A-Z][a-z])")
        .splitAsStream(text)
        .filter(word -> !word.isEmpty())
        .map(word -> word.toLowerCase(Locale.ROOT))
        .toList();
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }
}
