package dev.lethe.cli;

import dev.lethe.client.Approvals;
import dev.lethe.client.Denied;
import dev.lethe.client.RequestView;
import dev.lethe.fault.Faults;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that decide about a request before it changes anything. */
final class DecisionCommands {
  private DecisionCommands() {}

  private abstract static class Decide extends ReportingCommand {
    @Parameters(paramLabel = "REQUEST", description = "A request_id.")
    String request;

    abstract RequestView decide(Approvals approvals);

    abstract String done();

    @Override
    public Integer call() {
      try {
        printJson(decide(client().approvals()));
        say(done());
        return Lethe.FINE;
      } catch (Denied no) {
        if (no.ground() == Denied.Ground.NOT_FOUND) {
          throw no;
        }
        printJson(Map.of("error", Faults.describe(no)));
        if (!wantsJson()) {
          tell("lethe: " + Faults.describe(no));
        }
        return Lethe.NO;
      }
    }
  }

  @Command(
      name = "approve",
      description = {
        "Approve a request that waits for it.",
        "The ledger records the name, which Lethe takes on trust."
      })
  static final class Approve extends Decide {
    @Option(
        names = "--as",
        paramLabel = "NAME",
        required = true,
        description = "Who approves. It cannot be who sent the request through the desk.")
    private String name;

    @Option(
        names = "--plan",
        paramLabel = "ID",
        description = "Approve only if the request still has this plan, from 'lethe status'.")
    private @Nullable String plan;

    @Override
    RequestView decide(Approvals approvals) {
      return approvals.approve(request, name, plan);
    }

    @Override
    String done() {
      return "Approved. The eraser goes on once any grace period has ended; follow it with 'lethe"
          + " status "
          + request
          + "'.";
    }
  }

  @Command(name = "cancel", description = "Cancel a request that has not begun to erase.")
  static final class Cancel extends Decide {
    @Option(
        names = "--reason",
        paramLabel = "TEXT",
        required = true,
        description = "The ledger records it, so it must name no one.")
    private String reason;

    @Option(names = "--as", paramLabel = "NAME", description = "Who cancels, for the ledger.")
    private @Nullable String name;

    @Override
    RequestView decide(Approvals approvals) {
      return approvals.cancel(request, name, reason);
    }

    @Override
    String done() {
      return "Cancelled. Nothing was changed.";
    }
  }
}
