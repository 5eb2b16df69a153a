package dev.lethe.cli;

import static java.util.stream.Collectors.joining;

import dev.lethe.text.Words;
import java.util.Arrays;
import picocli.CommandLine;

/** Explains wrong usage without repeating the arguments, one of which may be an id. */
final class Usage {
  private Usage() {}

  static String describe(CommandLine.ParameterException wrong) {
    CommandLine.Model.CommandSpec command = wrong.getCommandLine().getCommandSpec();
    return problem(wrong, command) + " See '" + command.qualifiedName() + " --help'.";
  }

  private static String problem(
      CommandLine.ParameterException wrong, CommandLine.Model.CommandSpec command) {
    if (wrong instanceof CommandLine.UnmatchedArgumentException unmatched) {
      String first =
          unmatched.getUnmatched().stream().findFirst().orElse("").replaceFirst("(?s)=.*", "");
      if (first.startsWith("-")) {
        return "An option is unknown here. "
            + Words.suggest(
                first,
                command.optionsMap().keySet().stream()
                    .filter(name -> name.startsWith("--"))
                    .toList())
            + (command.subcommands().isEmpty() ? "" : " Options go after the command's name.");
      }
      return command.subcommands().isEmpty()
          ? "There is an argument too many."
          : "The command is unknown. " + Words.suggest(first, command.subcommands().keySet());
    }
    if (wrong instanceof CommandLine.MissingParameterException missing) {
      return "Missing: "
          + missing.getMissing().stream().map(Usage::name).collect(joining(", "))
          + ".";
    }
    if (wrong instanceof CommandLine.OverwrittenOptionException twice) {
      return name(twice.getOverwritten()) + " is given twice.";
    }
    CommandLine.Model.ArgSpec argument = wrong.getArgSpec();
    if (argument != null) {
      Object[] choices = argument.type().getEnumConstants();
      return "The value of "
          + name(argument)
          + " is not valid."
          + (choices == null
              ? ""
              : " Use one of: "
                  + Arrays.stream(choices)
                      .map(choice -> Words.of((Enum<?>) choice))
                      .collect(joining(", "))
                  + ".");
    }
    return command.subcommands().isEmpty()
        ? "The arguments do not fit together."
        : "Name a command: " + String.join(", ", command.subcommands().keySet()) + ".";
  }

  private static String name(CommandLine.Model.ArgSpec argument) {
    return argument instanceof CommandLine.Model.OptionSpec option
        ? option.longestName()
        : argument.paramLabel();
  }
}
