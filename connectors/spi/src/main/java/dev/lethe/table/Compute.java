package dev.lethe.table;

/**
 * Something to which connectors can hand the changes that they cannot make alone, such as Spark. An
 * app makes it, and the engine only passes it on.
 */
public interface Compute {
  /** For a process that has none. A change that needs one is refused. */
  Compute NONE = new Compute() {};
}
