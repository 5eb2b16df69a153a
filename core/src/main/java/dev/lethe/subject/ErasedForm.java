package dev.lethe.subject;

import dev.lethe.contract.Contract;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.masking.RecordShaper;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What an erased value becomes. The sink and every rewriter decide that here. */
public enum ErasedForm {
  NULL,
  REDACTED,
  /** One of {@link StandIns}. */
  STAND_IN;

  /** The length of a text column that declares none. */
  public static final int ANY_LENGTH = Integer.MAX_VALUE;

  private static final Pattern SIZED = Pattern.compile("(?:var)?char\\((\\d{1,9})\\)");

  /** {@code length} is the most characters that the column takes, if it holds text. */
  public static ErasedForm of(
      Contract contract, Field field, boolean isText, int length, boolean neverNull) {
    // One constant in a key column would make different rows one.
    if (isText
        && contract.erasure() == ErasureStrategy.REDACT
        && !contract.isPrimaryKey(field)
        && length >= RecordShaper.REDACTED.length()) {
      return REDACTED;
    }
    return neverNull || (isText && contract.erasure() == ErasureStrategy.HASH) ? STAND_IN : NULL;
  }

  /** The most characters that a SQL type such as {@code varchar(8)} takes. */
  public static int lengthOf(String sqlType) {
    Matcher sized = SIZED.matcher(sqlType);
    return sized.matches() ? Integer.parseInt(sized.group(1)) : ANY_LENGTH;
  }
}
