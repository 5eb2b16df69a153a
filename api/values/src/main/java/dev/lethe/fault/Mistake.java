package dev.lethe.fault;

/** Something wrong at a known line of a contract or the settings. */
public final class Mistake extends Refusal {
  private final transient Location location;
  private final String problem;

  Mistake(Location location, String problem) {
    super(location + ": " + problem);
    this.location = location;
    this.problem = problem;
  }

  public Location location() {
    return location;
  }

  public String problem() {
    return problem;
  }
}
