package dev.lethe.targets;

import static java.util.Objects.requireNonNull;

import dev.lethe.contract.FieldType;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Refusal;
import dev.lethe.search.TakenNumbers;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.StandIns;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * Finds stand-ins for ids and links of 32 bits that no row has. Those are so few that a random one
 * can be somebody's, which does not happen with 64 bits or with text.
 */
public final class FreeNumbers {
  private static final int MOST_DRAWS = 100_000;

  private final Deployment deployment;
  private final Map<String, BitSet> takenByType = new HashMap<>();

  public FreeNumbers(Deployment deployment) {
    this.deployment = deployment;
  }

  /** The 64 hex digits that a free stand-in is made from: those that are wished for, if they do. */
  public synchronized String take(SubjectType type, String wished) {
    BitSet taken =
        takenByType.computeIfAbsent(type.name(), name -> TakenNumbers.of(deployment, type));
    String bits = wished;
    for (int draw = 0; draw < MOST_DRAWS; draw++) {
      Object number = StandIns.of(FieldType.Primitive.INT, HexFormat.of().parseHex(bits));
      int place = (Integer) requireNonNull(number) - Integer.MIN_VALUE;
      if (!taken.get(place)) {
        taken.set(place);
        return bits;
      }
      bits = HexFormat.of().formatHex(Hmac.randomSecret());
    }
    throw new Refusal(
        "The ids of "
            + type.name()
            + " leave no number free for a stand-in. Widen those columns to long, or use the"
            + " strategy delete.");
  }
}
