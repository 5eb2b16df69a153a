package dev.lethe.check;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.text.Words;

/** The checks. Their names are published. */
public enum Rule {
  INVALID_CONTRACT(Severity.CRITICAL, "The file cannot be loaded as a contract."),
  UNKNOWN_STRATEGY(Severity.CRITICAL, "A masking or erasure strategy is unknown or misspelt."),
  DUPLICATE_TABLE(Severity.CRITICAL, "Two contracts describe one table."),
  ERASURE_OFF(
      Severity.CRITICAL,
      "A table has personal fields, and its erasure strategy is not_applicable."),
  PERSONAL_PARTITION(
      Severity.CRITICAL, "A table is partitioned by a personal column or a subject's key."),
  MASKED_PRIMARY_KEY(
      Severity.CRITICAL, "A key column of a merged table is masked by anything but hash."),
  PERSONAL_UNMASKED(Severity.WARNING, "A personal field has no masking."),
  LOOKS_PERSONAL(Severity.WARNING, "A field looks personal by its name, and is not declared so."),
  PERSONAL_INCONSISTENT(
      Severity.WARNING, "A field is personal in another table, and not in this one."),
  HASH_INCONSISTENT(Severity.WARNING, "A field is hashed in another table, and not in this one."),
  UNKNOWN_TYPE(Severity.WARNING, "A field has a type that Lethe cannot write."),
  NO_RETENTION(Severity.WARNING, "A table has personal fields, and no retention window."),
  NO_SUBJECT_COLUMN(
      Severity.WARNING, "A table has personal fields, and no subject type reaches it."),
  UNSEARCHABLE_KEY(
      Severity.WARNING,
      "A subject's key column is masked or nested so that it cannot be searched."),
  UNOWNED_COLUMN(
      Severity.CRITICAL,
      "A row can name several people, and no subject type owns a personal column."),
  UNUSED_SUBJECT_COLUMN(
      Severity.WARNING, "The settings name a subject's column that no contract has."),
  NOT_A_CONTRACT(Severity.INFO, "A YAML file was skipped, because it describes no table."),
  UNREAD_MARK(Severity.WARNING, "A contract mentions personal data in a way that marks no field."),
  HASHED_PHONE(
      Severity.WARNING, "A phone link is hashed, so unusual spellings of a number are missed."),
  UNDECLARED_COLUMN(Severity.WARNING, "A table has a column that its contract does not know."),
  UNMASKED_ROWS(
      Severity.WARNING, "A masked column has rows that were written without that masking."),
  UNREADABLE_TABLE(
      Severity.WARNING, "A table cannot be read, so it was not compared with its contract."),
  UNDECLARED_PERSONAL(
      Severity.CRITICAL,
      "A scan has found personal data in a column that no contract declares so."),
  UNHONOURED_GROUPS(
      Severity.WARNING,
      "A reader's mask cannot give a field or a row to the groups that the contract names.");

  /** How much a finding matters, least first. */
  public enum Severity {
    INFO,
    WARNING,
    CRITICAL
  }

  private final Severity severity;
  private final String description;

  Rule(Severity severity, String description) {
    this.severity = severity;
    this.description = description;
  }

  @JsonValue
  public String id() {
    return Words.of(this).replace('_', '-');
  }

  public Severity severity() {
    return severity;
  }

  public String description() {
    return description;
  }
}
