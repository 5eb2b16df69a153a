package dev.lethe.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.contract.Field;
import dev.lethe.json.Json;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@code lethe check}, in the shape of its JSON.
 *
 * @param subjects for each subject type, the tables that it reaches
 */
public record Review(
    int contracts,
    long personalFields,
    List<Finding> findings,
    Map<String, List<Reached>> subjects,
    List<Suggestion> suggestions) {
  /** A table, and the columns by which a subject type reaches it. */
  public record Reached(String table, List<String> by) {}

  /** Lines for {@code subjects:} that would reach a table. Whose the columns are is a guess. */
  public record Suggestion(String table, List<String> lines) {}

  /** {@code inTables} gives more findings, from someone who can look at the tables themselves. */
  public static Review of(
      ContractFolder folder,
      @Nullable Settings settings,
      Function<Deployment, List<Finding>> inTables) {
    Set<String> streamed = settings == null ? Set.of() : settings.streams().keySet();
    List<Finding> findings = new ArrayList<>(ContractRules.check(folder, streamed));
    // With a contract unread, the settings would be blamed for naming its table.
    Optional<Deployment> deployment =
        Optional.ofNullable(settings)
            .filter(given -> folder.unreadable().isEmpty())
            .map(given -> new Deployment(given, folder.contracts()));

    deployment.map(StreamRules::check).ifPresent(findings::addAll);
    deployment.map(SubjectRules::check).ifPresent(findings::addAll);
    deployment.map(inTables).ifPresent(findings::addAll);
    findings.sort(
        Comparator.comparing(Finding::severity)
            .reversed()
            .thenComparing(Finding::file)
            .thenComparingInt(Finding::line));
    return new Review(
        folder.contracts().size(),
        folder.contracts().stream().flatMap(Contract::allFields).filter(Field::personal).count(),
        findings.stream().distinct().toList(),
        deployment.map(SubjectRules::reach).orElse(Map.of()),
        deployment.map(SubjectRules::suggest).orElse(List.of()));
  }

  /** The findings as a SARIF 2.1.0 log. */
  public JsonNode sarif() {
    ObjectNode log =
        Json.object()
            .put("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
            .put("version", "2.1.0");
    ObjectNode run = log.putArray("runs").addObject();
    ArrayNode rules =
        run.putObject("tool").putObject("driver").put("name", "lethe").putArray("rules");
    for (Rule rule : Rule.values()) {
      ObjectNode entry = rules.addObject().put("id", rule.id());
      entry.putObject("shortDescription").put("text", rule.description());
      entry.putObject("defaultConfiguration").put("level", level(rule.severity()));
    }
    ArrayNode results = run.putArray("results");
    for (Finding finding : findings) {
      ObjectNode result =
          results
              .addObject()
              .put("ruleId", finding.rule().id())
              .put("level", level(finding.severity()));
      result.putObject("message").put("text", finding.sentence());
      ObjectNode place = result.putArray("locations").addObject().putObject("physicalLocation");
      place.putObject("artifactLocation").put("uri", uri(Path.of(finding.file())));
      place.putObject("region").put("startLine", finding.line());
    }
    return log;
  }

  private static String uri(Path file) {
    return file.isAbsolute()
        ? file.toUri().toASCIIString()
        : Path.of("").toUri().relativize(file.toUri()).toASCIIString();
  }

  private static String level(Rule.Severity severity) {
    return switch (severity) {
      case CRITICAL -> "error";
      case WARNING -> "warning";
      case INFO -> "note";
    };
  }
}
