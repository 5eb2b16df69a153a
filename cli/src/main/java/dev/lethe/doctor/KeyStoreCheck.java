package dev.lethe.doctor;

import dev.lethe.delta.DeltaSnapshot;
import dev.lethe.delta.LakeTable;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.KeyTables;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import dev.lethe.table.PersonKeyMarks;
import java.util.Optional;

/** Checks the store of person keys and its wrapping key, and makes neither. */
final class KeyStoreCheck {
  private KeyStoreCheck() {}

  /** Empty before the store's first use. */
  static Optional<KeyTables.Head> head(PersonKeyStore store) {
    return store.wrapping().generations().isEmpty() && !store.exists()
        ? Optional.empty()
        : Optional.of(store.read(KeyTables::head));
  }

  /** Throws for a fault, and answers a remark that needs no action now. */
  static Optional<String> run(Deployment deployment, PersonKeyStore store) {
    Optional<KeyTables.Head> head = head(store);
    for (TableScope table : deployment.tables()) {
      if (LakeTable.of(deployment, table.contract())
          .latest()
          .map(DeltaSnapshot::of)
          .flatMap(PersonKeyMarks::of)
          .filter(marks -> head.filter(ours -> ours.id().equals(marks.store())).isEmpty())
          .isPresent()) {
        throw new Refusal(PersonKeyMarks.otherStore(table.name()));
      }
    }
    int generation = head.map(KeyTables.Head::generation).orElse(0);
    if (generation == 0) {
      return Optional.of("It is made on first use.");
    }
    store.wrapping().get(head.orElseThrow().id(), generation);
    if (!deployment.settings().custody().kms().uris().isEmpty()
        && !store.wrapping().isWrapped(generation)) {
      throw new Refusal(
          "Its wrapping key lies in clear, although the settings name a KMS. Run 'lethe keys"
              + " shred'.");
    }
    return deployment.settings().backup().isPresent()
        ? Optional.empty()
        : Optional.of(
            "The settings name no 'backup', so each roll leaves it with no copy that opens.");
  }
}
