package dev.lethe.cli;

import dev.lethe.desk.Desk;
import dev.lethe.desk.Role;
import dev.lethe.desk.Tokens;
import dev.lethe.fault.Refusal;
import dev.lethe.fault.StopSignal;
import dev.lethe.reload.Reloader;
import dev.lethe.text.Words;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "desk",
    description = {
      "Serve the privacy desk: pages for officers, an HTTP API and webhooks.",
      "It listens on 127.0.0.1:8480, unless the settings' desk section says otherwise."
    },
    subcommands = DeskCommand.Token.class)
final class DeskCommand extends Subcommand {
  @Override
  public Integer call() {
    Reloader files = Reloader.open(settingsFile(), Clock.systemUTC());
    StopSignal stop = AppCommands.begin(files.current().settings());
    try (Desk desk = new Desk(files, new DeskTools())) {
      tell("The desk is at " + desk.url());
      say("ready");
      files.follow(desk, stop);
    }
    return Lethe.FINE;
  }

  @Command(
      name = "token",
      description = {
        "Make a token for the desk, and show it once. With no name, list the tokens.",
        "It needs no server, and only the token's hash is stored."
      })
  static final class Token extends ReportingCommand {
    @Parameters(
        arity = "0..1",
        paramLabel = "NAME",
        description = "Whose it is. The ledger records their acts under this name.")
    private @Nullable String name;

    @Option(
        names = "--role",
        paramLabel = "ROLE",
        arity = "1..*",
        split = ",",
        description = "viewer, requester or approver. One or more.")
    private List<Role> roles = List.of();

    @Option(
        names = "--revoke",
        description = "Revoke every token of this name, and end its sessions.")
    private boolean revoke;

    @Override
    public Integer call() {
      Tokens tokens = new Tokens(settings());
      if (name == null && roles.isEmpty() && !revoke) {
        List<String> all = tokens.describe();
        printJson(Map.of("tokens", all));
        say(all.isEmpty() ? "There are no tokens." : String.join("\n", all));
        return Lethe.FINE;
      }
      if (name == null || revoke != roles.isEmpty()) {
        throw new Refusal("Give a name, and either --role or --revoke.");
      }
      if (revoke) {
        int count = tokens.revoke(name);
        printJson(Map.of("revoked", count));
        say("Revoked " + Words.count(count, "token") + ".");
        return count > 0 ? Lethe.FINE : Lethe.NO;
      }
      String token = tokens.create(name, roles);
      printJson(Map.of("token", token));
      say(token);
      tell("Keep it now: it cannot be shown again.");
      return Lethe.FINE;
    }
  }
}
