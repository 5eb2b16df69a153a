package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point. */
@Command(
    name = "lethe",
    description =
        "Masks personal data on its way from Kafka to Delta Lake, erases people on request, and"
            + " publishes evidence that names no one.",
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Lethe.Version.class,
    sortOptions = false,
    usageHelpAutoWidth = true,
    synopsisSubcommandLabel = "COMMAND",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Fine.",
      "1:The answer is no.",
      "2:Wrong usage or settings.",
      "3:A fault in Lethe or the machine."
    },
    subcommands = {
      DemoCommand.class,
      ScanCommand.class,
      InitCommand.class,
      CheckCommand.class,
      AppCommands.Dev.class,
      AppCommands.Stream.class,
      AppCommands.Eraser.class,
      AppCommands.Keeper.class,
      DeskCommand.class,
      ProduceCommand.class,
      RejectedCommand.class,
      RedriveCommand.class,
      EraseCommand.class,
      StatusCommand.class,
      DecisionCommands.Approve.class,
      DecisionCommands.Cancel.class,
      ExportCommand.class,
      AdoptCommand.class,
      WaiveCommand.class,
      WaiverCommands.class,
      HoldCommands.class,
      RecheckCommand.class,
      LiftCommand.class,
      PurgeCommand.class,
      EvidenceCommands.class,
      ReportCommand.class,
      RetentionCommands.class,
      TableCommands.class,
      CatalogCommands.class,
      KeyCommands.class,
      DecryptCommand.class,
      BackupCommands.Save.class,
      BackupCommands.Load.class,
      DoctorCommand.class
    })
public final class Lethe {
  static final int FINE = 0;
  static final int NO = 1;
  static final int WRONG_USAGE = 2;
  static final int FAULT = 3;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      order = 101,
      description = "Show this help.")
  boolean help;

  // Not inherited: 'table read' has a --version of its own.
  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Lethe() {}

  public static void main(String[] args) {
    // The JVM's own handler would print the exception's text, which can quote data.
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            System.err.println("lethe: a thread ended: " + Faults.describe(failure)));
    PrintWriter out =
        new PrintWriter(
            new BufferedWriter(
                new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8)),
            true);
    PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
    System.setOut(System.err);
    System.exit(run(out, err, args));
  }

  /** Runs one command, and answers its exit status. */
  static int run(PrintWriter out, PrintWriter err, String... args) {
    boolean json = List.of(args).contains("--json");
    BiFunction<String, Integer, Integer> fail =
        (message, status) -> {
          err.println("lethe: " + message);
          if (json) {
            out.println(Json.pretty(Map.of("error", message)));
          }
          return status;
        };
    try {
      return new CommandLine(new Lethe())
          .setOut(out)
          .setErr(err)
          // An id may start with @ or a dash.
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setParameterExceptionHandler(
              (wrong, all) -> fail.apply(Usage.describe(wrong), WRONG_USAGE))
          .setExecutionExceptionHandler(
              (failure, command, parsed) ->
                  fail.apply(
                      Faults.describe(failure),
                      Faults.find(failure, Refusal.class).isPresent() ? WRONG_USAGE : FAULT))
          .execute(args);
    } catch (OutOfMemoryError tooSmall) {
      return fail.apply(
          "Java ran out of memory. Give it more, as in LETHE_JAVA_OPTS=-Xmx4g.", FAULT);
    } catch (LinkageError | StackOverflowError broken) {
      return fail.apply(Faults.describe(broken), FAULT);
    } finally {
      out.flush();
    }
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "lethe "
            + requireNonNullElse(
                Lethe.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
