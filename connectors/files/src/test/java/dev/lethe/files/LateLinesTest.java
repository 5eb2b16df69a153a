package dev.lethe.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.digest.Hmac;
import dev.lethe.fixture.Setups;
import dev.lethe.folder.FileReading;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.IdentifierForms;
import dev.lethe.subject.RawRecords;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class LateLinesTest {
  private static final String HEADER = "rider_id,name\n";

  @TempDir Path home;
  private StoredFolder folder;
  private RawRecords raw;
  private Path file;

  @BeforeEach
  void deploy() {
    Deployment deployment =
        Setups.deployment(
            home,
            "subjects: {rider: {id: [rider_id]}}\ncopies: [{of: riders, files: landing}]",
            Setups.contract(
                "riders", "name: rider_id, type: long", "name: name, type: string, pii: true"));
    folder =
        new StoredFolder(
            deployment.folder(deployment.folders().get(0).contract()), deployment.settings());
    raw = new RawRecords(deployment.folders().get(0), new IdentifierForms(deployment));
    file = Setups.write(home.resolve("lake/landing/app.csv"), HEADER + "7,Ann\n8,Bob\n");
  }

  private FileChannel logger(boolean appends) throws IOException {
    return FileChannel.open(file, appends ? APPEND : WRITE).position(Files.size(file));
  }

  private static void log(FileChannel logger, String text) throws IOException {
    logger.write(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  private void delete(String name) throws IOException {
    Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
    FileReading reading =
        new FileReading(
            raw,
            record ->
                record.containsValue(name) ? FileReading.Change.DELETED : FileReading.Change.NONE);
    assertThat(folder.rewrite(folder.files().get(0), reading, Hmac.randomHex(), () -> true))
        .isTrue();
  }

  private void purge() {
    folder.oldFiles().carryOver();
    folder.oldFiles().remove();
  }

  private Swap swap() {
    return folder.oldFiles().swaps().get(0);
  }

  /** Of every file in the folder, hidden ones too. */
  private List<String> lines() throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.list(home.resolve("lake/landing"))) {
      for (Path one : files.toList()) {
        assertThat(Files.readString(one)).startsWith(HEADER);
        Files.readAllLines(one).stream().skip(1).forEach(lines::add);
      }
    }
    return lines;
  }

  private void crashAt(LateLines.Step step) {
    LateLines crashing =
        new LateLines(
            swap(),
            reached -> {
              if (reached == step) {
                throw new CancellationException();
              }
            });
    assertThatThrownBy(crashing::carryOver).isInstanceOf(CancellationException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void purgeWaitsForAnIdleLoggerAndLosesNoLine(boolean appends) throws IOException {
    try (FileChannel logger = logger(appends)) {
      delete("Ann");
      assertThatThrownBy(this::purge).hasMessageContaining("open for writing");
      assertThat(folder.purgeObstacle()).get().asString().contains("open for writing");
      log(logger, "9,Cy\n");
      folder.oldFiles().carryOver();
      assertThat(file).hasContent(HEADER + "8,Bob\n9,Cy\n");
      log(logger, "10,Di");
    }
    purge();
    assertThat(lines()).containsExactly("8,Bob", "9,Cy", "10,Di");
  }

  @Test
  void purgeWaitsForALoggerInAnotherProcess() throws Exception {
    Process logger =
        new ProcessBuilder("cat")
            .redirectOutput(ProcessBuilder.Redirect.appendTo(file.toFile()))
            .start();
    try {
      delete("Ann");
      assertThatThrownBy(this::purge).hasMessageContaining("open for writing");
      logger.getOutputStream().write("9,Cy\n".getBytes(UTF_8));
    } finally {
      logger.getOutputStream().close();
      logger.waitFor();
    }
    purge();
    assertThat(lines()).containsExactly("8,Bob", "9,Cy");
  }

  @Test
  void whereWritersCannotBeSeenThePurgeBlanksTheOldFileAndLinesStillArrive() throws IOException {
    try (FileChannel logger = logger(false)) {
      delete("Ann");
      folder.oldFiles().remove(any -> Writers.UNKNOWN);
      assertThat(Files.readString(swap().old())).isEqualTo(HEADER + "\0".repeat(12));
      assertThat(folder.replacedFiles()).isEmpty();
      log(logger, "9,Cy\n");
      folder.oldFiles().carryOver();
      delete("Cy");
      log(logger, "10,Di\n");
      folder.oldFiles().carryOver();
      folder.oldFiles().remove(any -> Writers.UNKNOWN);
      for (Swap swap : folder.oldFiles().swaps()) {
        assertThat(Files.readString(swap.old())).matches(HEADER + "\0+");
      }
      log(logger, "11,Ed\n");
    }
    purge();
    assertThat(lines()).containsExactlyInAnyOrder("8,Bob", "10,Di", "11,Ed");
  }

  @ParameterizedTest
  @EnumSource(LateLines.Step.class)
  void crashWhileCarryingNeitherLosesNorDoubles(LateLines.Step step) throws IOException {
    try (FileChannel logger = logger(true)) {
      delete("Ann");
      log(logger, "9,Cy\n9,Cy\n");
      crashAt(step);
      Files.writeString(file, "19,Cy\n", APPEND);
      log(logger, "10,Di\n");
    }
    purge();
    assertThat(lines()).containsExactlyInAnyOrder("8,Bob", "9,Cy", "9,Cy", "19,Cy", "10,Di");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 7})
  void appendThatACrashCutShortIsFinished(int arrived) throws IOException {
    String late = "9,Cy\n10,Di\n";
    try (FileChannel logger = logger(true)) {
      delete("Ann");
      log(logger, late);
    }
    crashAt(LateLines.Step.ANNOUNCED);
    Files.writeString(file, late.substring(0, arrived), APPEND);
    purge();
    assertThat(lines()).containsExactly("8,Bob", "9,Cy", "10,Di");
  }

  @Test
  void crashWhileASwapIsWithdrawnCarriesNothing() throws IOException {
    Swap swap = new Swap(home.resolve("lake/landing"), "a".repeat(24));
    Path copy = home.resolve("copy");
    Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
    swap.begin(file, copy);
    Path rotated = Files.move(file, file.resolveSibling("app.1.csv"));
    assertThat(swap.commit(file, copy)).isFalse();
    Files.move(swap.draft(), file.resolveSibling(".lethe-" + swap.id() + ".off"));
    Files.writeString(rotated, "9,Cy\n", APPEND);
    purge();
    assertThat(lines()).containsExactly("7,Ann", "8,Bob", "9,Cy");
  }

  @Test
  void halfALineIsNotSplitByAnotherWriter() throws IOException {
    try (FileChannel logger = logger(true)) {
      delete("Ann");
      log(logger, "9,Cy\n10,");
      folder.oldFiles().carryOver();
      Files.writeString(file, "11,Ed\n", APPEND);
      log(logger, "Di\n");
    }
    purge();
    assertThat(lines()).containsExactly("8,Bob", "9,Cy", "11,Ed", "10,Di");
  }

  @Test
  void lateLineDoesNotSplitAnotherWritersLine() throws IOException {
    try (FileChannel logger = logger(true)) {
      delete("Ann");
      log(logger, "9,Cy\n");
    }
    try (FileChannel logger = logger(true)) {
      log(logger, "10,");
      purge();
      log(logger, "Di\n");
    }
    assertThat(lines()).containsExactlyInAnyOrder("8,Bob", "9,Cy", "10,Di");
  }

  @Test
  void openFileThatEndsInHalfALineIsNotRewritten() throws IOException {
    try (FileChannel logger = logger(true)) {
      log(logger, "7,A");
      assertThatThrownBy(() -> delete("A")).hasMessageContaining("still being written");
      log(logger, "nn\n");
    }
    assertThat(lines()).containsExactly("7,Ann", "8,Bob", "7,Ann");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void loggerThatOpensItsFileAgainWritesOverNoLateLine(boolean appends) throws IOException {
    try (FileChannel logger = logger(appends)) {
      delete("Ann");
      log(logger, "9,Cy\n");
    }
    try (FileChannel logger = logger(appends)) {
      purge();
      log(logger, "10,Di\n");
    }
    assertThat(lines()).containsExactlyInAnyOrder("8,Bob", "9,Cy", "10,Di");
    assertThat(folder.files()).hasSize(appends ? 1 : 2);
  }

  @Test
  void lateLinesFollowARotationByRename() throws IOException {
    Path rotated = file.resolveSibling("app.csv.1");
    try (FileChannel logger = logger(false)) {
      delete("Ann");
      assertThat(Files.getAttribute(file, "unix:nlink")).isEqualTo(1);
      Files.move(file, rotated);
      Files.writeString(file, HEADER);
      log(logger, "9,Cy\n");
    }
    purge();
    assertThat(rotated).hasContent(HEADER + "8,Bob\n9,Cy\n");
    assertThat(file).hasContent(HEADER);
  }

  @Test
  void lateLinesOfAFileThatWasTakenAwayGetOneOfTheirOwn() throws IOException {
    try (FileChannel logger = logger(true)) {
      delete("Ann");
      Files.delete(file);
      log(logger, "9,Cy\n");
      folder.oldFiles().carryOver();
      log(logger, "10,Di\n");
    }
    purge();
    assertThat(lines()).containsExactly("9,Cy", "10,Di");
    assertThat(folder.files())
        .singleElement()
        .matches(own -> own.place().name().matches("app\\.late-.*\\.csv"));
  }

  @Test
  void linesPassThroughASecondRewriteAlsoAfterACrash() throws IOException {
    try (FileChannel logger = logger(true)) {
      delete("Ann");
      log(logger, "9,Cy\n");
      crashAt(LateLines.Step.APPENDED);
      delete("Bob");
      assertThatThrownBy(this::purge).hasMessageContaining("open for writing");
      log(logger, "10,Di\n");
    }
    purge();
    assertThat(file).hasContent(HEADER + "9,Cy\n10,Di\n");
    assertThat(lines()).hasSize(2);
  }

  @Test
  void replacedFileThatItsWriterHasTruncatedStays() throws IOException {
    try (FileChannel logger = logger(true)) {
      delete("Ann");
      Path old = swap().old();
      try (FileChannel same = FileChannel.open(old, WRITE)) {
        same.truncate(0);
      }
      log(logger, HEADER + "9,Cy\n10,Di\n11,Ed\n");
    }
    assertThatThrownBy(this::purge).hasMessageContaining("truncated");
    assertThat(file).hasContent(HEADER + "8,Bob\n");
    assertThat(swap().old()).content().endsWith("9,Cy\n10,Di\n11,Ed\n");
  }

  @Test
  void noteOfTheFirstFormatIsTakenUp() throws IOException {
    String name = ".lethe-" + "b".repeat(24);
    Files.move(file, file.resolveSibling(name + ".old"));
    Files.writeString(file.resolveSibling(name + ".old"), "9,Cy\n", APPEND);
    Files.writeString(
        file.resolveSibling(name + ".json"), "{\"format\":1,\"file\":\"app.csv\",\"carried\":26}");
    Files.writeString(file, HEADER + "8,Bob\n");
    purge();
    assertThat(lines()).containsExactly("8,Bob", "9,Cy");
  }
}
