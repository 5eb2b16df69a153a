package dev.lethe.registry;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The rules of a registered schema by which Confluent's serializers encrypt before they send. Such
 * a field's ciphertext is ordinary text or bytes to every other reader.
 *
 * @param registered the registry's whole answer about one schema
 */
record EncryptionRules(JsonNode registered) {
  private static final Pattern GLOB_PART = Pattern.compile("(?s)\\*\\*\\.\\*|\\*\\*|.");

  /**
   * The names of the fields that arrive encrypted, at any depth. Throws {@link
   * IllegalArgumentException} if whole records do.
   */
  Set<String> encryptedFields(WriterSchema schema, List<SchemaText> texts) {
    if (!active("ENCRYPT_PAYLOAD").isEmpty()) {
      throw new IllegalArgumentException(
          "its ENCRYPT_PAYLOAD rule encrypts whole records, which Lethe cannot open. Give Lethe a"
              + " topic without that rule");
    }
    List<JsonNode> rules = active("ENCRYPT");
    return rules.isEmpty()
        ? Set.of()
        : TaggedField.allOf(schema, texts).stream()
            .filter(field -> rules.stream().anyMatch(rule -> picks(rule, field)))
            .flatMap(field -> field.names().stream())
            .collect(toSet());
  }

  private List<JsonNode> active(String type) {
    return Stream.of("domainRules", "encodingRules")
        .flatMap(phase -> registered.path("ruleSet").path(phase).valueStream())
        .filter(rule -> rule.path("type").asText().equalsIgnoreCase(type))
        .filter(rule -> !rule.path("disabled").asBoolean())
        .filter(rule -> !rule.path("mode").asText().equals("READ"))
        .toList();
  }

  // A rule with no tags takes every field.
  private boolean picks(JsonNode rule, TaggedField field) {
    List<String> wanted = rule.path("tags").valueStream().map(JsonNode::asText).toList();
    return wanted.isEmpty()
        || !Collections.disjoint(wanted, field.tags())
        || tagsInMetadata(field).anyMatch(wanted::contains);
  }

  private Stream<String> tagsInMetadata(TaggedField field) {
    return registered
        .path("metadata")
        .path("tags")
        .propertyStream()
        .filter(entry -> names(entry.getKey(), field))
        .map(Map.Entry::getValue)
        .flatMap(JsonNode::valueStream)
        .map(JsonNode::asText);
  }

  // A JSON Schema's definition can be used at any path, so there the last name alone decides.
  private static boolean names(String glob, TaggedField field) {
    return field.fullName().matches(asRegex(glob))
        || (glob.startsWith("$.") && glob.endsWith("." + field.names().get(0)));
  }

  private static String asRegex(String glob) {
    return GLOB_PART
        .matcher(glob)
        .results()
        .map(
            part ->
                switch (part.group()) {
                  case "**.*", "**" -> ".*";
                  case "*" -> "[^.]*";
                  case "?" -> "[^.]";
                  default -> Pattern.quote(part.group());
                })
        .collect(joining());
  }
}
