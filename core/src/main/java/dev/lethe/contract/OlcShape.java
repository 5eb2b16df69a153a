package dev.lethe.contract;

import dev.lethe.yaml.Yaml;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Holds an Open Lakehouse Contract to its format's keys. The parts that Lethe acts on are checked
 * key by key; of the others, only the outline.
 */
final class OlcShape {
  private static final List<String> MAPPINGS =
      words(
          "info model extensions metadata server source environments lineage materialization"
              + " external_logic observatory extraction schema_policy quality service_levels"
              + " quarantine compliance");
  private static final List<String> LISTS =
      words("links primary_key natural_key upstream upstream_contracts downstream transformations");
  private static final List<String> TEXTS =
      words("version dataset logic schedule tier contract_file_name");
  private static final List<String> INFO =
      words(
          "title table_name version description owner contact target_layer status classification"
              + " domain system");
  private static final List<String> FIELD =
      words(
          "name type required pii phi sensitive classification description rules accepted_values"
              + " min max foreign_key nullable milestone generated security_groups masking"
              + " masking_format pii_vault extraction_task extraction_examples max_length");
  private static final List<String> MATERIALIZATION =
      words(
          "strategy partition_by cluster_by reprocess_policy reprocess_date_column target_path"
              + " format location scd2 fact soft_delete_column soft_delete_value"
              + " soft_delete_time_column soft_delete_reason_column table_properties compaction"
              + " unknown_member merge_dedup_guard");
  private static final Pattern SEMANTIC_VERSION =
      Pattern.compile("\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?");
  private static final Pattern NAMESPACE = Pattern.compile("[A-Za-z0-9]+[._-][A-Za-z0-9._-]+");

  private OlcShape() {}

  static void check(Yaml contract) {
    contract.allowOnly(Stream.of(MAPPINGS, LISTS, TEXTS).flatMap(List::stream).toList());
    MAPPINGS.forEach(key -> contract.get(key).entries());
    LISTS.forEach(key -> contract.get(key).oneOrMore());
    TEXTS.forEach(key -> contract.get(key).optionalText());
    if (!SEMANTIC_VERSION.matcher(contract.get("version").text()).matches()) {
      throw contract.get("version").mistake("'version' must be a semantic version, such as 1.0.0.");
    }
    contract.get("info").required().allowOnly(INFO).get("title").text();
    Yaml model = contract.get("model").required().allowOnly(words("fields grain grain_key"));
    model.get("fields").items().forEach(field -> field.allowOnly(FIELD));
    contract.get("materialization").allowOnly(MATERIALIZATION);
    Yaml extensions = contract.get("extensions");
    for (String key : extensions.entries().keySet()) {
      if (!NAMESPACE.matcher(key).matches()) {
        throw extensions
            .get(key)
            .mistake("the extension '" + key + "' needs a namespace, such as com.example." + key);
      }
    }
    extensions.get("dev.lethe").allowOnly(words("enabled age_column order_column row_filter"));
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }
}
