package dev.lethe.cli;

import com.google.errorprone.annotations.FormatMethod;
import dev.lethe.client.LetheClient;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.text.DurableFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What every command has: the settings, and somewhere to write. */
abstract class Subcommand implements Callable<Integer> {
  @CommandLine.Spec private CommandLine.Model.CommandSpec spec;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      order = 100,
      description = "The settings (default: ./lethe.yaml).")
  private @Nullable Path config;

  Optional<Path> namedSettingsFile() {
    return Optional.ofNullable(config);
  }

  Path settingsFile() {
    return namedSettingsFile().orElse(Path.of("lethe.yaml"));
  }

  Settings settings() {
    return Settings.read(settingsFile(), System::getenv);
  }

  Deployment deployment() {
    return Deployment.load(settingsFile());
  }

  LetheClient client() {
    return LetheClient.open(settingsFile());
  }

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  PrintWriter err() {
    return spec.commandLine().getErr();
  }

  /** A line of the answer. */
  void say(String line) {
    out().println(line);
  }

  @FormatMethod
  void say(String format, @Nullable Object... values) {
    say(String.format(Locale.ROOT, format, values));
  }

  /** A line that is no part of the answer, such as a warning. */
  void tell(String line) {
    err().println(line);
  }

  /** Whether the user confirmed. Any other word is a mistake, and not a no. */
  static boolean isConfirmed(@Nullable String given, String word) {
    if (given != null && !given.equals(word)) {
      throw new Refusal("--confirm takes the word " + word + ", in capitals. Nothing was changed.");
    }
    return given != null;
  }

  /** Writes a file whole or not at all. */
  static void write(Path file, String text) {
    if (Files.exists(file) && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new Refusal(file + " is not a regular file. Name another.");
    }
    try {
      DurableFiles.replace(file, text);
    } catch (IOException failure) {
      throw new Refusal(file + " cannot be written. Check the path", failure);
    }
  }
}
