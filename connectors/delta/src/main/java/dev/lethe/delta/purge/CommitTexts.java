package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The texts that another program has put into a {@code commitInfo}. They can hold values. */
final class CommitTexts {
  private static final Pattern PREDICATE = Pattern.compile("(?i).*(predicate|where).*");
  private static final Set<String> TECHNICAL =
      Set.of("operation", "engineInfo", "clientVersion", "isolationLevel", "txnId");

  /** What a text is for. */
  enum Kind {
    PREDICATE,
    PARAMETER,
    REMARK
  }

  /** One member of an object. */
  record Text(ObjectNode parent, String name, Kind kind) {
    String value() {
      JsonNode value = parent.path(name);
      return value.isTextual() ? value.asText() : value.toString();
    }

    /** Spark lists predicates as an array in a string. */
    void clear() {
      parent.put(name, kind == Kind.PREDICATE ? "[]" : "");
    }

    @Override
    public String toString() {
      return "Text[hidden]";
    }
  }

  private CommitTexts() {}

  /** Its parameters, and remarks such as {@code userMetadata}. Lethe's own commits have none. */
  static List<Text> of(JsonNode info) {
    List<Text> texts = new ArrayList<>();
    if (info instanceof ObjectNode all && !all.path("userMetadata").asText().startsWith("lethe ")) {
      all.propertyStream()
          .filter(member -> member.getValue().isTextual() && !TECHNICAL.contains(member.getKey()))
          .forEach(member -> texts.add(new Text(all, member.getKey(), Kind.REMARK)));
      if (all.get("operationParameters") instanceof ObjectNode parameters) {
        parameters
            .fieldNames()
            .forEachRemaining(
                name ->
                    texts.add(
                        new Text(
                            parameters,
                            name,
                            PREDICATE.matcher(name).matches() ? Kind.PREDICATE : Kind.PARAMETER)));
      }
    }
    return texts.stream().filter(text -> !Set.of("", "[]").contains(text.value())).toList();
  }
}
