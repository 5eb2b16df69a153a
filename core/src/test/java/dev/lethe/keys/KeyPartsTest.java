package dev.lethe.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeyPartsTest {
  @Test
  void cacheAgreesWithAMapAsItGrows() {
    KeyCache cache = new KeyCache();
    Map<PersonDigest, Long> expected = new HashMap<>();
    java.util.Random random = new java.util.Random(19);
    for (long id = 1; id < 30_000; id++) {
      PersonDigest person =
          new PersonDigest(random.nextInt(9000) * 0x9E3779B97F4A7C15L, random.nextInt(2));
      expected.put(person, id);
      cache.put(
          person.high(),
          person.low(),
          new KeyCache.Key(id, ByteBuffer.allocate(32).putLong(24, id).array()));
    }

    expected.forEach(
        (person, id) -> {
          KeyCache.Key key = cache.get(person.high(), person.low());
          assertThat(List.of(key.id(), ByteBuffer.wrap(key.secret()).getLong(24))).containsOnly(id);
        });
    assertThat(cache.get(1, 7)).isNull();
  }
}
