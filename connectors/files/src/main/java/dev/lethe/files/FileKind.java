package dev.lethe.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a file is, by its first bytes. */
enum FileKind {
  GZIP("\\x1f\\x8b"),
  ZSTD("\\x28\\xb5\\x2f\\xfd|[\\x50-\\x5f]\\x2a\\x4d\\x18"),
  BZIP2("BZh[1-9](1AY&SY|\\x17rE8P)"),
  ZIP("PK(\\x03\\x04|\\x05\\x06|\\x07\\x08)"),
  TAR(".{257}ustar[\\x00 ]"),
  PARQUET("PAR1"),
  AVRO("Obj\\x01"),
  /** Hadoop's checksums, and what macOS keeps beside a file. */
  TWIN("crc\\x00|\\x00\\x05\\x16\\x07|\\x00\\x00\\x00\\x01Bud1"),
  IMAGE("\\xff\\xd8\\xff|\\x89PNG|GIF8[79]a"),
  /** Documents, databases, tables, archives and encrypted files for which Lethe has no reader. */
  UNREADABLE(
      "\\s{0,8}%PDF-|ORC(?![ -~]{8})|SQLite format"
          + " 3|\\x37\\x7f\\x06[\\x82\\x83]|.{8}DUCK.{0,7}\\x00|PARE(?![ -~]{8})|ARROW1|FEA1(?!["
          + " -~]{8})|\\xff{4}.{2}\\x00\\x00\\x10\\x00|SEQ[\\x01-\\x06]|PGDMP|!BDN|\\$FL[23]|.{4}Standard"
          + " (Jet|ACE)|\\xd0\\xcf\\x11\\xe0|7z\\xbc\\xaf|Rar!\\x1a|\\xfd7zXZ|\\x04\\x22\\x4d\\x18"
          + "|LZ4Block|\\x89LZO|\\x1f\\x9d|.{4}sNaPpY|\\x82SNAPPY|Salted__|age-encryption\\.org|-----BEGIN"
          + " (PGP MESSAGE|AGE ENCRYPTED)"),
  TEXT("(?!)"),
  OTHER("(?!)");

  /** Formats with no mark of their own, and text that is packed or encrypted in an unknown way. */
  private static final Pattern NAME_OF_DATA =
      Pattern.compile(
          "(?is).*\\.(csv|tsv|jsonl?|ndjson|txt|log|sql|xml|html?|eml|parquet|avro|orc|pdf|xlsx?|docx?|zip|tar|t?gz"
              + "|zst|bz2|br|snappy|deflate|lz4|dbf|dta|sas7bdat|rds|bson|msgpack|gpg|pgp|enc)|xl/worksheets/[^/]*");

  private final Pattern mark;

  FileKind(String mark) {
    this.mark = Pattern.compile(mark, Pattern.DOTALL);
  }

  static FileKind of(String name, byte[] start) {
    // Windows keeps its thumbnails in the format of old Office documents.
    if (name.endsWith("Thumbs.db")) {
      return IMAGE;
    }
    String marks = new String(start, 0, Math.min(start.length, 512), ISO_8859_1);
    return Stream.of(values())
        .filter(kind -> kind.mark.matcher(marks).lookingAt())
        .findFirst()
        .orElseGet(
            () ->
                SavedText.isText(start)
                    ? TEXT
                    : NAME_OF_DATA.matcher(name).matches() ? UNREADABLE : OTHER);
  }
}
