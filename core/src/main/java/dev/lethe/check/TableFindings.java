package dev.lethe.check;

import dev.lethe.contract.Contract;
import dev.lethe.contract.Field;
import java.util.List;

/** Adds what the rules find in one table to a list. */
record TableFindings(Contract contract, List<Finding> all) {
  void add(Rule rule, String message) {
    all.add(Finding.of(rule, contract.table(), null, message, contract.location()));
  }

  void add(Rule rule, Field field, String message) {
    all.add(Finding.of(rule, contract.table(), field.path(), message, field.location()));
  }
}
