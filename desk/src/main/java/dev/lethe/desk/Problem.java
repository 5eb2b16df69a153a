package dev.lethe.desk;

import dev.lethe.broker.Clients;
import dev.lethe.client.Denied;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import io.javalin.http.HttpResponseException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** A refusal with an HTTP status. Its message holds no data value. */
final class Problem extends Refusal {
  private static final long serialVersionUID = 1;

  private final int status;

  Problem(int status, String detail) {
    super(detail);
    this.status = status;
  }

  int status() {
    return status;
  }

  static Problem notFound(String what) {
    return new Problem(404, "There is no such " + what + ".");
  }

  static Problem of(Exception failure) {
    if (failure instanceof Problem problem) {
      return problem;
    }
    if (failure instanceof HttpResponseException refused) {
      return refused.getStatus() == 413 ? Gate.tooLarge() : notFound("page or route");
    }
    String detail = Faults.describe(failure);
    if (failure instanceof Denied denied) {
      return new Problem(
          switch (denied.ground()) {
            case NOT_FOUND -> 404;
            case NOT_ALLOWED -> 403;
            case STALE_OR_LATE -> 409;
          },
          detail);
    }
    if (failure instanceof Clients.Unavailable || failure instanceof UncheckedIOException) {
      return new Problem(503, detail);
    }
    if (failure instanceof Refusal) {
      return new Problem(400, detail);
    }
    LoggerFactory.getLogger(Problem.class).warn("The desk could not answer: {}", detail);
    return new Problem(500, detail);
  }

  /**
   * For work that no input of the caller's can spoil, so that any refusal is the installation's.
   */
  static <T> T orUnavailable(Supplier<T> work) {
    try {
      return work.get();
    } catch (Problem own) {
      throw own;
    } catch (Refusal | UncheckedIOException failure) {
      throw new Problem(503, Faults.describe(failure));
    }
  }
}
