package dev.lethe.store;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Names a table's files in messages and evidence. A name can be a person's, so little is kept. */
public final class FileNames {
  private static final String UUID_SHAPE = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
  private static final Pattern PART =
      Pattern.compile("(?<==)[^/]+|[^/]*@[^/]*|" + UUID_SHAPE + "|[^/=._ -]+");
  private static final Pattern TECHNICAL =
      Pattern.compile(
          "(?i)0\\d{4,19}|000|[cvm]\\d{1,3}|"
              + UUID_SHAPE
              + "|"
              + String.join(
                  "|",
                  ("archive avro backup bak bin change checkpoint checkpoints commit commits"
                       + " compacted copy crc csv data deletion delta ds dump export exports"
                       + " extract file files format gz hint hoodie iceberg index json jsonl log"
                       + " manifest md metadata new note notes offsets old orc orphan output"
                       + " parquet part quarantine readme report sample sidecars snap snappy"
                       + " sources staged state store symlink temp temporary test text tmp tsv txt"
                       + " vector version xls xlsx xml zip zstd 7z arrow bz2 db docx eml htm html"
                       + " jpeg jpg ndjson pdf png rar sql sqlite tgz zst")
                      .split(" ", -1)));

  private FileNames() {}

  /** The path with a star for each word that is not known to be technical, or is someone's id. */
  public static String shown(String path, Predicate<String> isSomeones) {
    return PART.matcher(path)
        .replaceAll(
            part -> {
              boolean isValue = part.start() > 0 && path.charAt(part.start() - 1) == '=';
              return !isValue
                      && TECHNICAL.matcher(part.group()).matches()
                      && !isSomeones.test(part.group())
                  ? "$0"
                  : "*";
            });
  }
}
