package dev.lethe.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.OutputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressions;
import java.util.regex.Pattern;

/**
 * Validates one record against a JSON Schema within a number of steps. A pattern, or a choice that
 * refers to itself, can otherwise take longer than anyone waits. Steps are counted and not timed,
 * so a record gets the same answer on every machine.
 */
public final class BoundedValidation extends ExecutionContext {
  /** The validation was given up. */
  public static final class Exhausted extends RuntimeException {

    private Exhausted() {
      super(null, null, false, false);
    }
  }

  private static final long STEPS = 20_000_000;
  private static final long STEPS_PER_BYTE = 64;

  /** A keyword costs about as much as this many characters that a pattern reads. */
  private static final int KEYWORD_STEPS = 16;

  /** The library gives a pattern no context. */
  private static final ThreadLocal<BoundedValidation> RUNNING = new ThreadLocal<>();

  private long stepsLeft;

  private BoundedValidation(Schema schema, int recordBytes) {
    super(schema.createExecutionContext().getExecutionConfig());
    this.stepsLeft = STEPS + STEPS_PER_BYTE * recordBytes;
  }

  public static boolean passes(Schema schema, JsonNode record, int recordBytes) {
    BoundedValidation validation = new BoundedValidation(schema, recordBytes);
    RUNNING.set(validation);
    try {
      return schema.validate(validation, record, OutputFormat.BOOLEAN);
    } finally {
      RUNNING.remove();
    }
  }

  static RegularExpression pattern(String text) {
    Pattern pattern =
        Pattern.compile(
            RegularExpressions.replaceLongformCharacterProperties(
                RegularExpressions.replaceDollarAnchors(text)));
    return value -> {
      try {
        return pattern.matcher(new CountedText(value, RUNNING.get())).find();
      } catch (StackOverflowError tooManyRepeats) {
        throw new Exhausted();
      }
    };
  }

  @Override
  public void evaluationPathAddLast(String keyword) {
    spend(KEYWORD_STEPS);
    super.evaluationPathAddLast(keyword);
  }

  private void spend(int steps) {
    stepsLeft -= steps;
    if (stepsLeft < 0) {
      throw new Exhausted();
    }
  }

  private record CountedText(String text, BoundedValidation validation) implements CharSequence {
    @Override
    public char charAt(int index) {
      validation.spend(1);
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
