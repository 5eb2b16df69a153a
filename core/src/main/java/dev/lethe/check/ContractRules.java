package dev.lethe.check;

import static java.util.stream.Collectors.toSet;

import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.contract.Defect;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.readers.Visibility;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules that need only the contracts. */
final class ContractRules {
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, String> personalIn = new HashMap<>();
  private final Map<String, String> hashedIn = new HashMap<>();

  private ContractRules() {}

  /** {@link StreamRules} judges the unmasked fields of the streamed tables. */
  static List<Finding> check(ContractFolder folder, Set<String> streamed) {
    ContractRules rules = new ContractRules();
    folder.unreadable().forEach(mistake -> rules.add(Rule.INVALID_CONTRACT, null, null, mistake));
    for (Defect defect : folder.defects()) {
      Rule rule =
          defect.kind() == Defect.Kind.DUPLICATE_TABLE
              ? Rule.DUPLICATE_TABLE
              : Rule.UNKNOWN_STRATEGY;
      rules.add(rule, defect.table(), defect.field(), defect.mistake());
    }
    for (Path file : folder.skipped()) {
      String problem = "The file describes no table, so it was skipped.";
      rules.add(Rule.NOT_A_CONTRACT, null, null, new Location(file, 1).mistake(problem));
    }
    folder.contracts().forEach(rules::remember);
    for (Contract contract : folder.contracts()) {
      rules.checkTable(contract, streamed.contains(contract.table()));
    }
    return rules.findings;
  }

  private void add(Rule rule, @Nullable String table, @Nullable String field, Mistake mistake) {
    findings.add(Finding.of(rule, table, field, mistake.problem(), mistake.location()));
  }

  private void remember(Contract contract) {
    for (Field field : contract.allFields().toList()) {
      if (field.personal()) {
        personalIn.putIfAbsent(key(field), contract.table());
      }
      if (field.isMaskedBy(Masking.Strategy.HASH)) {
        hashedIn.putIfAbsent(key(field), contract.table());
      }
    }
  }

  private void checkTable(Contract contract, boolean streamed) {
    TableFindings found = new TableFindings(contract, findings);
    List<Field> personal = contract.personalFields();
    Set<String> covered =
        personal.stream().flatMap(Field::withNested).map(Field::path).collect(toSet());
    if (!personal.isEmpty() && contract.erasure() == ErasureStrategy.NOT_APPLICABLE) {
      found.add(
          Rule.ERASURE_OFF,
          "The table has personal fields, and its erasure strategy is not_applicable. Choose"
              + " nullify, redact, hash or delete.");
    }
    if (!personal.isEmpty() && contract.retention().isEmpty()) {
      found.add(
          Rule.NO_RETENTION,
          "The table has personal fields and no retention window. Set 'retention' for its layer"
              + " in _domain.yaml.");
    }
    for (Contract.UnreadMark mark : contract.unreadMarks()) {
      findings.add(
          Finding.of(
              Rule.UNREAD_MARK,
              contract.table(),
              mark.field(),
              "This mentions personal data, but marks no field as personal, so no erasure acts on"
                  + " it. Give each personal field 'pii: true' or, in ODCS, 'classification: pii'.",
              mark.location()));
    }
    Visibility.forEachObstacle(
        contract, (field, why) -> found.add(Rule.UNHONOURED_GROUPS, field, why));
    try {
      contract
          .governance()
          .rowFilter()
          .ifPresent(filter -> Visibility.filterColumn(contract, filter));
    } catch (Mistake unfit) {
      add(Rule.UNHONOURED_GROUPS, contract.table(), null, unfit);
    }
    for (Field field : streamed ? List.<Field>of() : contract.unmaskedPersonalFields()) {
      found.add(
          Rule.PERSONAL_UNMASKED,
          field,
          "The field is personal and is stored as it is. Give it a 'masking'.");
    }
    contract
        .visibleFields()
        .forEach(field -> checkField(found, field, covered.contains(field.path())));
  }

  private void checkField(TableFindings found, Field field, boolean personal) {
    Contract contract = found.contract();
    if (field.stored().type() instanceof FieldType.Unknown unknown) {
      found.add(
          Rule.UNKNOWN_TYPE,
          field,
          "Lethe can erase from this table, but cannot write the type '"
              + unknown.text()
              + "'. Check its spelling.");
    }
    if (personal && contract.partitionBy().stream().anyMatch(field::isCalled)) {
      found.add(
          Rule.PERSONAL_PARTITION,
          field,
          "Partitioning by a personal field puts its values in folder names and the log."
              + " Partition by another.");
    }
    if (contract.materialization().equals("merge")
        && contract.isPrimaryKey(field)
        && field.masking().isPresent()
        && !field.isMaskedBy(Masking.Strategy.HASH)) {
      found.add(
          Rule.MASKED_PRIMARY_KEY,
          field,
          "Masked this way, the key no longer tells rows apart. Hash it, or leave it clear.");
    }
    if (!personal
        && field.type().children().stream()
            .noneMatch(child -> child.withNested().anyMatch(Field::personal))
        && PersonalNames.looksPersonal(field)) {
      found.add(
          Rule.LOOKS_PERSONAL,
          field,
          "The name suggests personal data, which no erasure would touch. If it is, set 'pii:"
              + " true'.");
    }
    if (!personal && personalIn.containsKey(key(field))) {
      found.add(
          Rule.PERSONAL_INCONSISTENT,
          field,
          "The field is personal in "
              + personalIn.get(key(field))
              + " and not here. Declare it the same.");
    }
    if (!field.isMaskedBy(Masking.Strategy.HASH) && hashedIn.containsKey(key(field))) {
      found.add(
          Rule.HASH_INCONSISTENT,
          field,
          "The field is hashed in "
              + hashedIn.get(key(field))
              + " and not here, so the two may not join.");
    }
  }

  private static String key(Field field) {
    return field.path().toLowerCase(Locale.ROOT);
  }
}
