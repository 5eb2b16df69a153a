package dev.lethe.text;

/** A name as Spark, Delta and the contracts quote it. */
public final class Backticks {
  private Backticks() {}

  public static String around(String name) {
    return "`" + name.replace("`", "``") + "`";
  }
}
