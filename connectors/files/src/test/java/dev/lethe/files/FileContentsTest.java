package dev.lethe.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.folder.FileContents;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a search is shown of the files that people keep. */
class FileContentsTest implements FileContents.Sink {
  private static final String CSV = "id,name\n7,Ann\n";

  @TempDir Path home;
  private final List<String> seen = new ArrayList<>();
  private final Set<String> problems = new HashSet<>();
  private int passedOver;

  @Override
  public void record(Object record) {
    seen.add(record.toString());
  }

  @Override
  public void text(Object stretch) {
    seen.add(stretch.toString());
  }

  @Override
  public void problem(String why) {
    problems.add(why);
  }

  @Override
  public void passedOver() {
    passedOver++;
  }

  @Override
  public boolean isKnownName(String name) {
    return false;
  }

  private boolean read(String name, byte[] bytes) throws IOException {
    seen.clear();
    problems.clear();
    Place file = Place.of(Files.write(home.resolve(name), bytes));
    return new FileUnpacker(new Scratch(home.resolve("scratch")), this)
        .read(Store.of(file).file(file).orElseThrow());
  }

  private List<String> shown(String text) throws IOException {
    read("file", text.getBytes(UTF_8));
    assertThat(problems).isEmpty();
    return seen;
  }

  private static byte[] packed(String codec, byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(codec, packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  private static byte[] zip(String... namesAndTexts) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (ZipOutputStream out = new ZipOutputStream(packed)) {
      for (int i = 0; i < namesAndTexts.length; i += 2) {
        out.putNextEntry(new ZipEntry(namesAndTexts[i]));
        out.write(namesAndTexts[i + 1].getBytes(ISO_8859_1));
      }
    }
    return packed.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'n':'Ann Lee','s':'1 Elm Road'}\n{'n':'Bob Ray','s':'2 Oak Road'}\n",
        "{'n':'Ann Lee','s':'1 Elm Road'}\n{broken\n{'n':'Bob Ray','s':'2 Oak Road'}\n",
        "[\n {\n  'n':'Ann Lee',\n  's':'1 Elm Road'\n },\n {'n':'Bob Ray','s':'2 Oak Road'}\n]",
        "[['Ann Lee','1 Elm Road'],['Bob Ray','2 Oak Road']]",
        "Report\n\nFull Name;Street\nAnn Lee;'1 Elm Road\nHull'\nBob Ray;2 Oak Road\n",
        "name,street\nAnn Lee,1 Elm Road\n'Bob Ray' junior,2 Oak Road\n",
        "1\tAnn Lee\t1 Elm Road\n2\tBob Ray\t2 Oak Road\n",
        "[10:00] INFO sent to Ann Lee at 1 Elm Road\n[10:01] INFO sent to Bob Ray at 2 Oak Road\n",
        "Ann Lee of 1 Elm Road called about the invoice and wants a refund\n"
            + "Bob Ray moved to 2 Oak Road\n",
        "sent the parcel of this morning to Ann Lee, who is at 1 Elm Road\n"
            + "sent one to Bob Ray at 2 Oak Road\n",
        "INFO: Ann Lee, 1 Elm Road\nWARN: Bob Ray, 2 Oak Road\n",
        "INSERT INTO t VALUES (1,'Ann Lee','1 Elm Road'),(2,'Bob Ray','2 Oak Road');",
        "Ann Lee\n1 Elm Road\nHull\nBob Ray\n2 Oak Road\nYork\n",
        "- name: Ann Lee\n  street: 1 Elm Road\n- name: Bob Ray\n  street: 2 Oak Road\n",
        "We have had a letter from the customer who is called Ann Lee and lives at\n"
            + "1 Elm Road in Hull.\n\n"
            + "Bob Ray of 2 Oak Road rang.",
        "<?xml version='1.0'?><all><c><n>Ann Lee</n><s>1 Elm Road</s></c><c><s>2 Oak"
            + " Road</s><n><![CDATA[Bob Ray]]></n></c></all>",
        "<all><row n='Ann Lee' s='1 Elm Road'/><row n='Bob Ray' s='2 Oak Road'/></all>",
        "<table><tr><td><b>Ann</b>&nbsp;Lee<td>1 Elm Road<tr><td>Bob Ray<td><p>2 Oak"
            + " Road</p></table>",
        "<w:body><w:p><w:t>Ann L</w:t><w:t>ee</w:t></w:p><w:p><w:t>1 Elm"
            + " Road</w:t></w:p><w:p><w:t>Bob Ray</w:t><w:br/><w:t>2 Oak Road</w:t></w:p></w:body>",
        "Content-Type: multipart/mixed; boundary='b'\n\n"
            + "--b\n"
            + "Content-Transfer-Encoding: quoted-printable\n\n"
            + "Ann=20L=\n"
            + "ee, 1 Elm Road\n"
            + "--b\n"
            + "Content-Transfer-Encoding: base64\n\n"
            + "Qm9iIFJheSwg\n"
            + "MiBPYWsgUm9hZA==\n"
            + "--b--\n"
      })
  void eachPersonIsWholeInARecordOfTheirOwn(String text) throws IOException {
    assertThat(shown(text.replace('\'', '"')))
        .anyMatch(one -> one.contains("Ann Lee") && one.contains("1 Elm Road"))
        .anyMatch(one -> one.contains("Bob Ray") && one.contains("2 Oak Road"))
        .noneMatch(one -> one.matches("(?s).*(Ann|Elm).*") && one.matches("(?s).*(Bob|Oak).*"));
  }

  @Test
  void firstRowIsAHeaderOnlyIfItCannotBeSomebodys() throws IOException {
    assertThat(shown("Ann,Lee,Elm Street\nBob,Ray,Oak Street\n"))
        .first()
        .isEqualTo("{column_1=Ann, column_2=Lee, column_3=Elm Street}");
    assertThat(shown("Customer ID,Town\n7,Hull\n")).contains("{Customer_ID=7, Town=Hull}");
  }

  @Test
  void largeJsonAndEndlessLinesComeInSmallPartsAndLoseNothing() throws IOException {
    List<String> items =
        IntStream.range(0, 60_000).mapToObj(i -> "user" + i + "@mail.example").toList();
    String json =
        Json.write(
            Map.of(
                "page",
                Map.of("rows", items.stream().map(item -> Map.of("email", item)).toList())));

    for (String text : List.of(json, String.join(" ", items))) {
      assertThat(shown(text)).allMatch(part -> part.length() < 300_000);
      assertThat(
              seen.stream()
                  .flatMap(part -> Pattern.compile("\\w*@[\\w.]*").matcher(part).results())
                  .map(MatchResult::group)
                  .collect(toSet())
                  .equals(Set.copyOf(items)))
          .isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,false",
    "UTF-8,true",
    "windows-1252,false",
    "UTF-16LE,true",
    "UTF-16BE,true",
    "UTF-16LE,false",
    "UTF-16BE,false",
    "UTF-32LE,true"
  })
  void textIsReadInTheEncodingsThatPeopleSave(String charset, boolean isMarked) throws IOException {
    assertThat(
            read(
                "file",
                ((isMarked ? "\uFEFF" : "") + "id,name\n7,Zo\u00eb M\u00fcller\n")
                    .getBytes(charset)))
        .isTrue();
    assertThat(seen).contains("{id=7, name=Zo\u00eb M\u00fcller}");
    assertThat(problems).isEmpty();
  }

  @Test
  void logThatBeginsWithZerosIsStillText() throws IOException {
    assertThat(shown("\0".repeat(100_000) + "ann@mail.example"))
        .containsExactly("ann@mail.example");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "bzip2"})
  void archivesAreOpenedAtAnyLevelAndACutOneIsAProblem(String codec) throws IOException {
    byte[] inner = zip("a/list.csv", CSV, "a/photo", "\377\330\377\340");
    ByteArrayOutputStream tar = new ByteArrayOutputStream();
    try (TarArchiveOutputStream out = new TarArchiveOutputStream(tar)) {
      TarArchiveEntry entry = new TarArchiveEntry("inner.zip");
      entry.setSize(inner.length);
      out.putArchiveEntry(entry);
      out.write(inner);
      out.closeArchiveEntry();
    }
    byte[] whole = packed(codec, tar.toByteArray());

    assertThat(read("file", packed(codec, CSV.getBytes(UTF_8)))).isEqualTo(codec.equals("gz"));
    assertThat(read("file", whole)).isFalse();
    assertThat(seen).contains("{id=7, name=Ann}", "a/list.csv");
    assertThat(problems).isEmpty();
    assertThat(passedOver).isEqualTo(1);
    assertThat(home.resolve("scratch")).isEmptyDirectory();

    read("file", Arrays.copyOf(whole, whole.length - 20));
    assertThat(problems).containsExactly("It is cut short, damaged or encrypted.");
  }

  @Test
  void workbooksRowsAreJoinedWithTheirTexts() throws IOException {
    read(
        "book.xlsx",
        zip(
            "xl/worksheets/sheet1.xml",
            "<s><row><c r='A1' t='s'><v>0</v></c><c r='C1' t='s'><v>1</v></c></row>"
                + "<row><c r='A2'><v>7</v></c><c r='C2' t='s'><v>2</v></c></row></s>",
            "xl/sharedStrings.xml",
            "<sst><si><t>id</t></si><si><t>name</t></si><si><r><t>A</t></r><r><t>nn</t></r></si><si><t>Bob</t></si></sst>"));

    assertThat(seen).contains("{id=7, column_2=null, name=Ann}", "Bob");
  }

  static Stream<Arguments> unreadable() throws IOException {
    byte[] encrypted = zip("list.csv", CSV);
    encrypted[6] |= 1;
    encrypted[new String(encrypted, ISO_8859_1).indexOf("PK\1\2") + 8] |= 1;
    byte[] deep = CSV.getBytes(UTF_8);
    for (int level = 0; level < 9; level++) {
      deep = packed("gz", deep);
    }
    return Stream.concat(
        Stream.of(
                "%PDF-1.7\n",
                "SQLite format 3\0",
                "ORC\n\3\0",
                "PAR1\25\0\25",
                "Obj\1\4",
                "\320\317\21\340\241",
                "Salted__\0")
            .map(start -> Arguments.of("file", start.getBytes(ISO_8859_1))),
        Stream.of(
            Arguments.of("file", encrypted),
            Arguments.of("file", deep),
            Arguments.of("file", Arrays.copyOf(zip("list.csv", CSV), 50)),
            Arguments.of("file", zip("terms", "%PDF-1.7")),
            Arguments.of("list.csv", new byte[] {5, 0, 0, 7, 0, 16}),
            Arguments.of("file", "\u041c\u0430\u0440\u0438\u044f".getBytes("windows-1251"))));
  }

  @ParameterizedTest
  @MethodSource("unreadable")
  void textOrATableThatCannotBeReadIsAProblem(String name, byte[] bytes) throws IOException {
    read(name, bytes);
    assertThat(problems).hasSize(1);
  }

  @Test
  void otherFilesArePassedOverAndTwinsAreNotEvenCounted() throws IOException {
    byte[] noise = new byte[100_000];
    new Random(1).nextBytes(noise);

    read("model.bin", noise);
    assertThat(problems).isEmpty();
    read(".list.csv.crc", "crc\0\0\0\2\0".getBytes(UTF_8));
    assertThat(problems).isEmpty();
    assertThat(passedOver).isEqualTo(1);
    assertThat(shown("ORCHARD ROAD is closed")).hasSize(1);
  }

  @Test
  void faultOfTheStorageIsNoVerdictOnTheFile() {
    Store.Item gone =
        new Store.Item(Place.of(home.resolve("gone")), Store.Kind.FILE, 1, Instant.EPOCH);

    assertThatThrownBy(() -> new FileUnpacker(new Scratch(home), this).read(gone))
        .isInstanceOf(UncheckedIOException.class);
  }
}
