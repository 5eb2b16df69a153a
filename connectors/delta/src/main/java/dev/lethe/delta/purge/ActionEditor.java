package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** Looks at the actions of one file of a log, and may take things out of them. */
interface ActionEditor {
  /** Whether an action on the data file of this encoded path is worth a look. */
  boolean wants(String path);

  /** Edits an {@code add}, a {@code remove} or a {@code cdc}, and answers whether it did. */
  boolean editFile(ObjectNode action, boolean isRemoval);

  /** The same for a {@code commitInfo}. */
  boolean editInfo(ObjectNode info);
}
