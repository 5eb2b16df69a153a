package dev.lethe.remask;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldPath;
import dev.lethe.contract.Masking;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Opened;
import dev.lethe.keys.PersonCiphertext;
import dev.lethe.masking.MaskedForms;
import dev.lethe.masking.RecordShaper;
import dev.lethe.masking.Unsealed;
import dev.lethe.personkeys.PersonColumns;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.ContractDrift;
import dev.lethe.table.FileMask;
import dev.lethe.table.KeyFilter;
import dev.lethe.table.Snapshot;
import dev.lethe.table.Split;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A contract's masking, for values that are already in its table. */
final class StoredValueMasks {
  private final Deployment deployment;
  private final PersonColumns personColumns;
  private final List<FieldPath> idPaths;
  private final Supplier<RecordShaper> shaper;

  StoredValueMasks(Deployment deployment, TableScope scope) {
    this.deployment = deployment;
    this.personColumns = new PersonColumns(deployment, scope);
    this.idPaths =
        personColumns.isEmpty()
            ? List.of()
            : personColumns.idFields().stream().map(id -> id.steps().folded()).toList();
    this.shaper =
        Suppliers.memoize(
            () ->
                RecordShaper.masking(scope.contract(), deployment.keys())
                    .leavingUnsealed(personColumns.paths()));
  }

  Set<String> underPersonKeys() {
    return personColumns.paths();
  }

  /** The columns that {@link #ownersOf} reads. */
  List<String> idColumns(Snapshot snapshot) {
    return idPaths.stream()
        .filter(path -> snapshot.schema().has(path))
        .map(FieldPath::first)
        .toList();
  }

  PersonColumns.Owners ownersOf(Map<String, @Nullable Object> row) {
    return personColumns.owners(id -> idPaths.isEmpty() ? null : idPaths.get(id).valueIn(row));
  }

  /** A ciphertext under the shared key is not done if its row has people with keys of their own. */
  boolean isDone(Field field, Object value, Supplier<PersonColumns.Owners> owners) {
    boolean masked = ContractDrift.isMasked(field, value);
    if (masked && field.isMaskedBy(Masking.Strategy.ENCRYPT) && value instanceof String text) {
      requireOurs(field, text);
    }
    return masked && toMove(field, value, owners).isEmpty();
  }

  // Left, it could be a clear value. Encrypted again, no search would know that it is locked.
  private void requireOurs(Field field, String text) {
    if (!MaskedForms.isCiphertext(text)) {
      return;
    }
    Opened opened = deployment.personKeys().decrypt(text);
    if (opened.value() == null && !opened.erased()) {
      throw new Refusal(
          field.path()
              + " has values in the form of a ciphertext that Lethe's keys do not open. Restore the"
              + " keys from your backup, or replace those values by their clear text or by null.");
    }
  }

  private Optional<String> toMove(
      Field field, Object value, Supplier<PersonColumns.Owners> owners) {
    if (!(value instanceof String text) || !personColumns.paths().contains(field.path())) {
      return Optional.empty();
    }
    if (text.startsWith(PersonCiphertext.PREFIX)) {
      return owners.get().ifUnderOthersKeys(field, text);
    }
    return owners.get().of(field).isEmpty()
        ? Optional.empty()
        : deployment.keys().encryption().decrypt(text);
  }

  /** {@code revive} lets a person whose key was deleted have a new one. */
  synchronized FileMask of(Snapshot snapshot, Split file, UnmaskedRows found, boolean revive) {
    BitSet rows = requireNonNull(found.rows.get(file));
    Map<Integer, PersonColumns.Owners> owners = new HashMap<>();
    if (!idColumns(snapshot).isEmpty()) {
      snapshot.readRows(
          file,
          idColumns(snapshot),
          KeyFilter.ALL_ROWS,
          (row, number) -> {
            if (rows.get(number)) {
              owners.put(number, ownersOf(row));
            }
          });
      personColumns.prepare(owners.values().stream());
    }
    PersonColumns.Owners nobody = ownersOf(Map.of());
    return (field, value, row) -> {
      PersonColumns.Owners people = owners.getOrDefault(row, nobody);
      if (ContractDrift.isMasked(field, value) && !found.hasClearDigests(file, field, row)) {
        return toMove(field, value, () -> people)
            .map(clear -> people.encrypt(field, clear, revive))
            .orElse(value);
      }
      Object masked = requireNonNull(shaper.get().value(field, value));
      return masked instanceof Unsealed clear
          ? people.encrypt(field, clear.text(), revive)
          : (String) masked;
    };
  }
}
