package dev.lethe.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.change.ChangeColumns;
import dev.lethe.change.ChangeStamp;
import dev.lethe.change.KeySpelling;
import dev.lethe.contract.Contract;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.subject.StandIns;
import dev.lethe.text.Words;
import io.delta.kernel.Snapshot;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Refuses to upsert into a table in which one key has several rows. */
public final class UniqueKeys {
  private UniqueKeys() {}

  public static void require(Contract contract, Snapshot snapshot) {
    List<String> names =
        contract.keyFields().stream().map(field -> field.name().toLowerCase(Locale.ROOT)).toList();
    List<String> columns = new ArrayList<>(names);
    if (!new KeySpelling(contract).fields().isEmpty()) {
      columns.add(ChangeColumns.POSITION);
    }
    // Eight bytes a row, so that a large table's keys fit in memory.
    Hmac digests = new Hmac(Hmac.randomSecret());
    LongStream.Builder keys = LongStream.builder();
    DeltaSnapshot.of(snapshot)
        .forEachRow(
            columns,
            row -> {
              List<Object> key = names.stream().map(row::get).filter(UniqueKeys::canMatch).toList();
              if (key.size() == names.size()) {
                String text = Json.write(key) + ChangeStamp.of(row).get(ChangeStamp.Tag.SPELLING);
                keys.add(ByteBuffer.wrap(digests.digest(text.getBytes(UTF_8))).getLong());
              }
            });
    long[] sorted = keys.build().sorted().toArray();
    long repeats =
        IntStream.range(1, sorted.length).filter(i -> sorted[i] == sorted[i - 1]).count();
    if (repeats > 0) {
      throw new Refusal(
          contract.table()
              + " has "
              + Words.count(repeats, "row")
              + " with a repeated key ("
              + String.join(", ", names)
              + "), so an upsert could not tell which to replace. Keep one row for each key;"
              + " 'Repeated keys' in docs/tables.md has the statement.");
    }
  }

  private static boolean canMatch(@Nullable Object value) {
    return value != null && !(value instanceof String && StandIns.mayBeErased(value));
  }
}
