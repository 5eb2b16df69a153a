package dev.lethe.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.backup.Restore;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.fixture.Setups;
import dev.lethe.keys.KeyErased;
import dev.lethe.keys.Opened;
import dev.lethe.keys.PersonDigest;
import dev.lethe.keys.PersonKeyStore;
import dev.lethe.keys.PersonKeys;
import dev.lethe.keys.Roll;
import dev.lethe.settings.Place;
import dev.lethe.subject.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What both stores of person keys must do. */
abstract class KeyStoreSuite {
  private static final List<PersonDigest> ANN = List.of(person(1));
  private static final List<PersonDigest> BOB = List.of(person(2));

  @TempDir Path folder;
  private Deployment deployment;

  /** Makes room for a new store, and answers its value for {@code person_keys.store}. */
  abstract String emptyStore(String name) throws Exception;

  /** Copies the store that was made under one name to another, and answers the copy's setting. */
  abstract String copy(String from, String to) throws Exception;

  /** Puts a copy in the live store's place. */
  abstract void goBackTo(String copy) throws Exception;

  /** The store is out of reach until the answer is closed. */
  abstract AutoCloseable outage() throws Exception;

  @BeforeEach
  void configure() throws Exception {
    deployment = with(emptyStore("live"));
    deployment.personKeys().open();
  }

  private Deployment with(String store) {
    return Setups.deployment(
        folder,
        "subjects: {rider: {id: [rider_id], person_keys: true}}\nperson_keys: {store: '"
            + store
            + "', user: postgres}\n",
        Setups.contract("riders", "name: rider_id, type: string"));
  }

  private static PersonDigest person(int number) {
    return PersonDigest.of(new Hmac(new byte[32]).digest(("p" + number).getBytes(UTF_8)));
  }

  /** With nothing in memory, as another process would be. */
  private PersonKeys fresh() {
    return new PersonKeys(deployment.settings(), deployment.keys());
  }

  private long delete(List<PersonDigest> people, Runnable confirm) {
    try (PersonKeyStore store = new PersonKeyStore(deployment.settings().custody())) {
      return store.delete(Set.copyOf(people), "receipt", 0, confirm);
    }
  }

  private Roll.Result roll(Consumer<Roll.Step> reached) {
    try (PersonKeyStore store = new PersonKeyStore(deployment.settings().custody())) {
      return new Roll(store, reached).run(generation -> {});
    }
  }

  /** The other process of {@link #racingProcessesAgreeOnTheStoreAndOnEachKey}. */
  public static void main(String[] args) throws IOException {
    PersonKeys keys = Deployment.load(Path.of(args[0])).personKeys();
    System.out.println("ready");
    System.in.read();
    keys.open();
    IntStream.range(0, 100)
        .forEach(
            number ->
                System.out.println(keys.encrypt("v" + number, List.of(person(number)), false)));
  }

  @Test
  void racingProcessesAgreeOnTheStoreAndOnEachKey() throws Exception {
    FileUtils.deleteDirectory(folder.resolve("wrapping-keys").toFile());
    deployment = with(emptyStore("raced"));
    List<Process> racers = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      racers.add(
          new ProcessBuilder(
                  Programs.java(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  KeyStoreSuite.class.getName(),
                  deployment.settings().file().toString())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start());
    }
    try {
      for (Process racer : racers) {
        assertThat(racer.inputReader().readLine()).isEqualTo("ready");
      }
      for (Process racer : racers) {
        racer.getOutputStream().close();
      }
      List<String> written = racers.stream().flatMap(racer -> racer.inputReader().lines()).toList();

      PersonKeys reader = fresh();
      assertThat(written.stream().map(text -> reader.decrypt(text).value()))
          .containsExactlyElementsOf(IntStream.range(0, 200).mapToObj(i -> "v" + i % 100).toList());
      assertThat(delete(IntStream.range(0, 100).mapToObj(KeyStoreSuite::person).toList(), () -> {}))
          .isEqualTo(100);
      assertThat(written.stream().map(fresh()::decrypt)).allMatch(Opened::erased);
    } finally {
      racers.forEach(Process::destroyForcibly);
    }
  }

  @Test
  void deletedKeyStaysDeletedUntilItIsRevivedAsAnother() {
    PersonKeys masker = fresh();
    String ann = masker.encrypt("Zoë", ANN, false);
    String both = masker.encrypt("shared", List.of(ANN.get(0), BOB.get(0)), false);
    String bob = masker.encrypt("Bob", BOB, false);
    assertThat(Stream.of(ann, both).map(text -> fresh().decrypt(text).value()))
        .containsExactly("Zoë", "shared");

    assertThat(delete(List.of(ANN.get(0), person(3)), () -> {})).isEqualTo(1);

    masker.prepare(ANN);
    assertThatThrownBy(() -> masker.encrypt("late", ANN, false)).isInstanceOf(KeyErased.class);
    assertThatThrownBy(() -> masker.encrypt("first", List.of(person(3)), false))
        .isInstanceOf(KeyErased.class);
    String back = masker.encrypt("back", ANN, true);
    assertThat(Stream.of(ann, both, bob, back).map(fresh()::decrypt))
        .containsExactly(
            new Opened(null, true),
            new Opened(null, true),
            new Opened("Bob", false),
            new Opened("back", false));
  }

  @Test
  void stalledDeletionDoesNotTakeAKeyThatWasMadeSince() {
    fresh().encrypt("old", ANN, false);
    List<String> back = new ArrayList<>();

    assertThatThrownBy(
            () ->
                delete(
                    ANN,
                    () -> {
                      if (!back.isEmpty()) {
                        throw new Interrupted.Deposed();
                      }
                      delete(ANN, () -> {});
                      back.add(fresh().encrypt("back", ANN, true));
                    }))
        .isInstanceOf(Interrupted.Deposed.class);

    assertThat(fresh().decrypt(back.get(0)).value()).isEqualTo("back");
  }

  @Test
  void changedCiphertextIsNeverTakenForAnErasedOne() {
    String text = fresh().encrypt("Zoë", ANN, false);
    PersonKeys reader = fresh();

    for (int at = 6; at < text.length() - 1; at++) {
      assertThat(
              reader.decrypt(
                  text.substring(0, at)
                      + (text.charAt(at) == 'A' ? 'z' : 'A')
                      + text.substring(at + 1)))
          .isEqualTo(new Opened(null, false));
      assertThat(reader.decrypt(text.substring(0, at))).isEqualTo(new Opened(null, false));
    }
  }

  @ParameterizedTest
  @EnumSource(Roll.Step.class)
  void rollThatIsCutOffLosesNoKeyAndTheNextOneShreds(Roll.Step crash) throws Exception {
    PersonKeys masker = fresh();
    masker.prepare(IntStream.range(0, 5100).mapToObj(KeyStoreSuite::person).toList());
    String ann = masker.encrypt("Ann", ANN, false);
    Map<String, String> others = new HashMap<>();
    IntStream.range(2, 200)
        .forEach(
            number ->
                others.put(
                    masker.encrypt("v" + number, List.of(person(number)), false), "v" + number));
    Consumer<Roll.Step> stream =
        step -> {
          int number = 10_000 + others.size();
          others.put(masker.encrypt("v" + number, List.of(person(number)), false), "v" + number);
        };

    assertThatThrownBy(
            () ->
                roll(
                    stream.andThen(
                        step -> {
                          if (step == crash) {
                            throw new IllegalStateException("crash");
                          }
                        })))
        .hasMessage("crash");
    PersonKeys afterCrash = fresh();
    others.forEach((text, value) -> assertThat(afterCrash.decrypt(text).value()).isEqualTo(value));
    String old = copy("live", "old");
    delete(ANN, () -> {});
    roll(stream);

    PersonKeys reader = fresh();
    others.forEach((text, value) -> assertThat(reader.decrypt(text).value()).isEqualTo(value));
    assertThat(reader.decrypt(ann).erased()).isTrue();
    try (Stream<Path> left = Files.list(folder.resolve("wrapping-keys"))) {
      assertThat(left.filter(file -> file.toString().contains(".key"))).hasSize(1);
    }
    assertThatThrownBy(() -> with(old).personKeys().decrypt(ann))
        .hasMessageContaining("is an old copy");
    assertThatThrownBy(() -> with(old).personKeys().open()).hasMessageContaining("is an old copy");
  }

  @Test
  void rollThatAnotherOvertakesDestroysNothingThatIsNeeded() {
    String bob = fresh().encrypt("Bob", BOB, false);

    roll(
        step ->
            Optional.of(step)
                .filter(Roll.Step.KEY_IN_USE::equals)
                .ifPresent(any -> roll(other -> {})));

    assertThat(fresh().decrypt(bob).value()).isEqualTo("Bob");
  }

  @Test
  void rollDestroysNothingOnceTheStoreHasGoneBackAndTheNextTakesAFreshKey() throws Exception {
    String bob = fresh().encrypt("Bob", BOB, false);
    String old = copy("live", "old");

    assertThatThrownBy(
            () ->
                roll(
                    step -> {
                      if (step == Roll.Step.SAVED) {
                        assertThatCode(() -> goBackTo("old")).doesNotThrowAnyException();
                      }
                    }))
        .hasMessageContaining("went back to an older copy");

    assertThat(with(old).personKeys().decrypt(bob).value()).isEqualTo("Bob");
    assertThat(roll(step -> {}).generation()).isEqualTo(3);
  }

  @Test
  void olderCopyOfTheStoreEndsTheCacheAndNeverReplacesABackup() throws Exception {
    copy("live", "old");
    PersonKeys masker = fresh();
    masker.encrypt("lost", BOB, false);
    try (TestDeployment lake = new TestDeployment(folder)) {
      String saved = folder.resolve("saved").toString();
      lake.configure(Files.readString(deployment.settings().file()))
          .lethe("backup", saved)
          .exits(0);
      masker.prepare(BOB);

      goBackTo("old");

      masker.prepare(BOB);
      assertThat(fresh().decrypt(masker.encrypt("Bob", BOB, false)).value()).isEqualTo("Bob");
      assertThat(lake.lethe("backup", saved).exits(2).err())
          .contains("has person keys that this deployment lacks");
      assertThat(lake.lethe("restore", saved).exits(2).err())
          .contains("is older than the backup's");
    }
  }

  @Test
  void storeThatIsOutOfReachIsAnErrorAndIsNotMadeAgain() throws Exception {
    PersonKeys masker = fresh();
    String ann = masker.encrypt("Ann", ANN, false);

    try (AutoCloseable down = outage()) {
      assertThatThrownBy(() -> fresh().decrypt(ann))
          .isInstanceOf(Refusal.class)
          .hasMessageContaining("store of person keys");
      assertThatThrownBy(() -> masker.prepare(BOB)).isInstanceOf(Refusal.class);
      assertThatThrownBy(() -> fresh().open()).isInstanceOf(Refusal.class);
    }

    assertThat(fresh().decrypt(masker.encrypt("Bob", BOB, false)).value()).isEqualTo("Bob");
    assertThat(fresh().decrypt(ann).value()).isEqualTo("Ann");
    assertThatThrownBy(() -> with(emptyStore("lost")).personKeys().open())
        .hasMessageContaining("run 'lethe restore'");
  }

  @Test
  void backupBringsTheStoreBackWithItsMarkers() throws Exception {
    String ann = fresh().encrypt("Ann", ANN, false);
    String bob = fresh().encrypt("Bob", BOB, false);
    delete(ANN, () -> {});
    try (TestDeployment lake = new TestDeployment(folder)) {
      String settings = Files.readString(deployment.settings().file());
      lake.configure(settings).lethe("backup", folder.resolve("saved").toString()).exits(0);

      lake.configure(
          settings.replaceFirst("store: '.*',", "store: '" + emptyStore("restored") + "',"));
      new Restore(lake.deployment(), Clock.systemUTC(), Place.of(folder.resolve("saved")))
          .run(null, false);

      PersonKeys restored = lake.deployment().personKeys();
      assertThat(Stream.of(ann, bob).map(restored::decrypt))
          .containsExactly(new Opened(null, true), new Opened("Bob", false));
      assertThatThrownBy(() -> restored.encrypt("late", ANN, false)).isInstanceOf(KeyErased.class);
    }
  }
}
