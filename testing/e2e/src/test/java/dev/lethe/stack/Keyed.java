package dev.lethe.stack;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.Run;
import dev.lethe.fixture.Setups;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A deployment whose riders' names lie under person keys. */
abstract class Keyed extends Reaching {
  static final String OWN_KEYS = "subjects: {rider: {id: [rider_id], person_keys: true}}\n";
  static final String STREAM = "streams: {riders: {topic: ~raw, clear: all}}\n";
  static final String SEALED_NAME = NAME + ", masking: encrypt";
  static final String ENCRYPTED = Setups.contract("riders", ID, SEALED_NAME);
  static final String ANN = "{'rider_id':'A','name':'Ann'}";
  static final String BOB = "{'rider_id':'B','name':'Bob'}";

  /** The ciphertexts of a column, in the order of another column. */
  List<String> ciphertexts(String table, String order, String column) {
    return lake.rows(table, order, column).stream()
        .sorted()
        .map(row -> row.substring(row.lastIndexOf(' ') + 1))
        .filter(text -> !text.equals("null"))
        .toList();
  }

  List<String> names() {
    return ciphertexts("riders", "rider_id", "name");
  }

  /** What 'lethe decrypt' gives, with "erased" for an erased person. */
  List<String> opened(List<String> ciphertexts) {
    JsonNode answer =
        lake.lethe(
                Stream.concat(Stream.of("decrypt", "--json"), ciphertexts.stream())
                    .toArray(String[]::new))
            .json();
    List<String> values =
        new ArrayList<>(answer.get("values").valueStream().map(JsonNode::asText).toList());
    answer.get("erased").forEach(place -> values.set(place.asInt() - 1, "erased"));
    return values;
  }

  Run shred(int status) {
    return lake.lethe("keys", "shred", "--confirm", "SHRED", "--json").exits(status);
  }

  void replace(String folder, String with) throws IOException {
    FileUtils.deleteDirectory(lake.folder.resolve(folder).toFile());
    FileUtils.copyDirectory(
        lake.folder.resolve(with).toFile(), lake.folder.resolve(folder).toFile());
  }
}
