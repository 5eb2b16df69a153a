package dev.lethe.cli;

import static java.util.stream.Collectors.joining;

import dev.lethe.client.EvidenceLedger;
import dev.lethe.client.RequestView;
import dev.lethe.evidence.Verifier;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.keys.Signer;
import dev.lethe.keys.VerifyingKey;
import dev.lethe.text.TextFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "evidence",
    description = "Export, verify and search the ledger.",
    subcommands = {
      EvidenceCommands.ExportAll.class,
      EvidenceCommands.Verify.class,
      EvidenceCommands.Find.class,
      AcceptCommand.class
    })
final class EvidenceCommands {
  @Command(
      name = "export",
      description =
          "Print the ledger as JSON Lines. It names no one, and verifies with the public key"
              + " alone.")
  static final class ExportAll extends Subcommand {
    @Option(names = "--out", paramLabel = "FILE", description = "Write to this file instead.")
    private @Nullable Path file;

    @Override
    public Integer call() {
      List<String> lines = client().evidence().export();
      if (file == null) {
        lines.forEach(this::say);
      } else {
        write(file, lines.stream().map(line -> line + "\n").collect(joining()));
      }
      if (out().checkError()) {
        throw new Refusal("The export could not be written in full. Check the disk.");
      }
      tell(
          "Entries exported: "
              + lines.size()
              + ". 'lethe evidence verify' checks them, and prints the head to keep.");
      return Lethe.FINE;
    }
  }

  @Command(
      name = "verify",
      description = {
        "Check the chain and the signatures of the ledger, or of an export.",
        "A cut end shows only against a head that you noted earlier."
      })
  static final class Verify extends ReportingCommand {
    @Parameters(
        arity = "0..1",
        paramLabel = "FILE",
        description = "An export (default: the ledger itself).")
    private @Nullable Path file;

    @Option(
        names = "--public-key",
        paramLabel = "FILE",
        description = "From 'lethe keys export-public' (default: the key in the settings).")
    private @Nullable Path publicKey;

    @Option(
        names = "--head",
        paramLabel = "HASH",
        description = "A head that the chain must reach.")
    private @Nullable String head;

    @Override
    public Integer call() {
      if (head != null && !head.strip().matches("\\p{XDigit}{64}")) {
        throw new Refusal("--head takes the 64 hex digits that an earlier verification printed.");
      }
      Verifier.Result result = verify(head == null ? null : head.strip());
      printJson(result);
      say(
          result.valid()
              ? "Verified. Entries: " + result.entries() + ". Head: " + result.head()
              : "Not verified. " + result.problem());
      return result.valid() ? Lethe.FINE : Lethe.NO;
    }

    private Verifier.Result verify(@Nullable String knownHead) {
      if (file == null) {
        return client().evidence().verify(publicKeys(), knownHead);
      }
      Verifier verifier = new Verifier(publicKeys(), knownHead);
      eachLine(file, verifier::read);
      return verifier.result();
    }

    private List<VerifyingKey> publicKeys() {
      if (publicKey == null) {
        return client().evidence().publicKeys();
      }
      StringBuilder pem = new StringBuilder();
      eachLine(
          publicKey, line -> pem.append(pem.length() < Limits.CONTRACT_BYTES ? line + "\n" : ""));
      List<VerifyingKey> keys = Signer.publicKeysIn(pem.toString());
      if (keys.isEmpty()) {
        throw new Refusal(
            publicKey
                + " holds no Ed25519 public key in PEM. 'lethe keys export-public' writes one.");
      }
      return keys;
    }

    private static void eachLine(Path file, Consumer<String> action) {
      try (BufferedReader text = TextFiles.open(file)) {
        for (String line = TextFiles.readLine(text, Verifier.LINE_LIMIT);
            line != null;
            line = TextFiles.readLine(text, Verifier.LINE_LIMIT)) {
          action.accept(line);
        }
      } catch (CharacterCodingException changedBytes) {
        action.accept("\uFFFD");
      } catch (IOException failure) {
        throw TextFiles.unreadable(file, failure);
      }
    }
  }

  @Command(
      name = "find",
      description = {
        "Answer 'did you erase me?' for an id.",
        "It needs the evidence key, and exits 1 unless an erasure of that person has been applied."
      })
  static final class Find extends ReportingCommand {
    @Mixin private SubjectOptions subjects;

    @Override
    public Integer call() {
      EvidenceLedger.Found found = client().evidence().find(subjects.people(settings()));
      printJson(found);
      say(found.inWords());
      TextTable listing = new TextTable("REQUEST", "STATUS", "CASE", "SUBJECTS");
      for (RequestView view : found.requests()) {
        listing.row(view.requestId(), view.standing(), view.caseRef(), view.subjectCount());
      }
      if (!found.requests().isEmpty()) {
        listing.print(out());
      }
      return found.erased() ? Lethe.FINE : Lethe.NO;
    }
  }
}
