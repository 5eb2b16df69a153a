package dev.lethe.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PackedRecordsTest {
  @Test
  void eachBatchGivesItsOwnRecordsInOrderAsOftenAsItIsAsked() {
    Random random = new Random(1);
    PackedRecords records = new PackedRecords();
    for (int size : new int[] {3000, 10, 4000, 0, 1, 2000}) {
      List<List<Object>> given = new ArrayList<>();
      for (int i = 0; i < size; i++) {
        byte[] value = new byte[random.nextInt(i % 500 == 7 ? 700_000 : 600)];
        random.nextBytes(value);
        Packed record = new Packed(value, random.nextInt(), random.nextLong(), false);
        records.add(record);
        given.add(parts(record));
      }

      assertThat(contents(records)).isEqualTo(given).isEqualTo(contents(records));
      records.clear();
      assertThat(contents(records)).isEmpty();
    }
  }

  private static List<List<Object>> contents(PackedRecords records) {
    List<List<Object>> found = new ArrayList<>();
    records.forEach(record -> found.add(parts(record)));
    return found;
  }

  private static List<Object> parts(Packed record) {
    return List.of(ByteBuffer.wrap(record.value()), record.partition(), record.offset());
  }
}
