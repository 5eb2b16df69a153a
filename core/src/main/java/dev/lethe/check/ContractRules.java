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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The rules that need only the contracts. */
final class ContractRules {
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, String> personalIn = new HashMap<>();
  private final Map<String, String> hashedIn = new HashMap<>();

  private ContractRules() {}

  static List<Finding> check(ContractFolder folder) {
    ContractRules rules = new ContractRules();
    folder
        .unreadable()
        .forEach(
            mistake ->
                rules.findings.add(
                    Finding.of(
                        Rule.INVALID_CONTRACT, null, null, mistake.problem(), mistake.location())));
    for (Defect defect : folder.defects()) {
      Rule rule =
          defect.kind() == Defect.Kind.DUPLICATE_TABLE
              ? Rule.DUPLICATE_TABLE
              : Rule.UNKNOWN_STRATEGY;
      rules.findings.add(
          Finding.of(
              rule,
              defect.table(),
              defect.field(),
              defect.mistake().problem(),
              defect.mistake().location()));
    }
    folder
        .skipped()
        .forEach(
            file ->
                rules.findings.add(
                    Finding.of(
                        Rule.NOT_A_CONTRACT,
                        null,
                        null,
                        "The file describes no table, so it was skipped.",
                        new Location(file, 1))));
    folder.contracts().forEach(rules::remember);
    folder.contracts().forEach(rules::checkTable);
    return rules.findings;
  }

  private void remember(Contract contract) {
    contract
        .allFields()
        .filter(Field::personal)
        .forEach(field -> personalIn.putIfAbsent(key(field), contract.table()));
    contract
        .allFields()
        .filter(field -> field.isMaskedBy(Masking.Strategy.HASH))
        .forEach(field -> hashedIn.putIfAbsent(key(field), contract.table()));
  }

  private void checkTable(Contract contract) {
    List<Field> personal = contract.personalFields();
    Set<String> covered =
        personal.stream().flatMap(Field::withNested).map(Field::path).collect(toSet());
    if (!personal.isEmpty() && contract.erasure() == ErasureStrategy.NOT_APPLICABLE) {
      findings.add(
          Finding.of(
              Rule.ERASURE_OFF,
              contract,
              "The table has personal fields, and its erasure strategy is not_applicable. Choose"
                  + " nullify, redact, hash or delete."));
    }
    if (!personal.isEmpty() && contract.retention().isEmpty()) {
      findings.add(
          Finding.of(
              Rule.NO_RETENTION,
              contract,
              "The table has personal fields and no retention window. Set 'retention' for its layer"
                  + " in _domain.yaml."));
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
    checkGroups(contract);
    for (Field field : contract.unmaskedPersonalFields()) {
      findings.add(
          Finding.of(
              Rule.PERSONAL_UNMASKED,
              contract,
              field,
              "The field is personal and is stored as it is. Give it a 'masking'."));
    }
    contract
        .visibleFields()
        .forEach(field -> checkField(contract, field, covered.contains(field.path())));
  }

  private void checkGroups(Contract contract) {
    Visibility.forEachObstacle(
        contract,
        (field, why) -> findings.add(Finding.of(Rule.UNHONOURED_GROUPS, contract, field, why)));
    try {
      Visibility.filterColumn(contract);
    } catch (Mistake unfit) {
      findings.add(
          Finding.of(
              Rule.UNHONOURED_GROUPS, contract.table(), null, unfit.problem(), unfit.location()));
    }
  }

  private void checkField(Contract contract, Field field, boolean personal) {
    if (field.stored().type() instanceof FieldType.Unknown unknown) {
      findings.add(
          Finding.of(
              Rule.UNKNOWN_TYPE,
              contract,
              field,
              "Lethe can erase from this table, but cannot write the type '"
                  + unknown.text()
                  + "'. Check its spelling."));
    }
    if (personal && contract.partitionBy().stream().anyMatch(field::isCalled)) {
      findings.add(
          Finding.of(
              Rule.PERSONAL_PARTITION,
              contract,
              field,
              "Partitioning by a personal field puts its values in folder names and the log."
                  + " Partition by another."));
    }
    if (contract.materialization().equals("merge")
        && contract.isPrimaryKey(field)
        && field.masking().isPresent()
        && !field.isMaskedBy(Masking.Strategy.HASH)) {
      findings.add(
          Finding.of(
              Rule.MASKED_PRIMARY_KEY,
              contract,
              field,
              "Masked this way, the key no longer tells rows apart. Hash it, or leave it clear."));
    }
    if (!personal
        && field.type().children().stream()
            .noneMatch(child -> child.withNested().anyMatch(Field::personal))
        && PersonalNames.looksPersonal(field)) {
      findings.add(
          Finding.of(
              Rule.LOOKS_PERSONAL,
              contract,
              field,
              "The name suggests personal data, which no erasure would touch. If it is, set 'pii:"
                  + " true'."));
    }
    if (!personal && personalIn.containsKey(key(field))) {
      findings.add(
          Finding.of(
              Rule.PERSONAL_INCONSISTENT,
              contract,
              field,
              "The field is personal in "
                  + personalIn.get(key(field))
                  + " and not here. Declare it the same."));
    }
    if (!field.isMaskedBy(Masking.Strategy.HASH) && hashedIn.containsKey(key(field))) {
      findings.add(
          Finding.of(
              Rule.HASH_INCONSISTENT,
              contract,
              field,
              "The field is hashed in "
                  + hashedIn.get(key(field))
                  + " and not here, so the two may not join."));
    }
  }

  private static String key(Field field) {
    return field.path().toLowerCase(Locale.ROOT);
  }
}
