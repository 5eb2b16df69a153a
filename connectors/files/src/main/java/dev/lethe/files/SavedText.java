package dev.lethe.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;

/**
 * Text in UTF-8, UTF-16 or UTF-32. A byte that is not UTF-8 is taken for Windows-1252, since a log
 * that several programs write has both.
 */
final class SavedText extends Reader {
  private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

  /** No Western word has so many different accented letters in a row. */
  private static final int FOREIGN_RUN = 4;

  private final InputStream in;
  private final CharsetDecoder decoder;
  private final Runnable undecodable;
  private final ByteBuffer bytes = ByteBuffer.allocate(1 << 14).flip();
  private boolean hasEnded;
  private int run;
  private byte last;

  private SavedText(InputStream in, Charset charset, Runnable undecodable) {
    this.in = in;
    this.decoder = charset.newDecoder();
    this.undecodable = undecodable;
    if (!charset.equals(UTF_8)) {
      decoder.onMalformedInput(CodingErrorAction.REPLACE);
    }
  }

  /** {@code undecodable} is told of words in another encoding. */
  static BufferedReader open(InputStream in, byte[] start, Runnable undecodable)
      throws IOException {
    BufferedReader text = new BufferedReader(new SavedText(in, charset(start), undecodable));
    text.mark(1);
    if (text.read() != '\uFEFF') {
      text.reset();
    }
    return text;
  }

  static boolean isText(byte[] start) {
    String text = new String(start, 0, Math.min(start.length, 4096), charset(start));
    long controls =
        text.chars()
            .filter(next -> next < ' ' && "\t\n\r\f\b\033\001\002\003\036\037".indexOf(next) < 0)
            .count();
    long hives = text.chars().filter(next -> next >= 1 && next <= 3).count();
    // Hive separates values by the first three, and only a file with no other controls is its.
    return controls == 0 || (controls + hives) * 50 < text.length();
  }

  private static Charset charset(byte[] start) {
    String mark = new String(start, 0, Math.min(start.length, 8), ISO_8859_1);
    String zeros = mark.replaceAll("[\\t-~]", "a").replace('\0', '0');
    if (mark.startsWith("\377\376\0\0") || mark.startsWith("\0\0\376\377")) {
      return Charset.forName("UTF-32");
    }
    if (mark.startsWith("\377\376")
        || (mark.contains("\0") && zeros.matches("(?s)(.0){4}") && zeros.contains("a"))) {
      return StandardCharsets.UTF_16LE;
    }
    return mark.startsWith("\376\377")
            || (mark.contains("\0") && zeros.matches("(?s)(0.){4}") && zeros.contains("a"))
        ? StandardCharsets.UTF_16BE
        : UTF_8;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    CharBuffer out = CharBuffer.wrap(into, offset, length);
    while (true) {
      CoderResult result = decoder.decode(bytes, out, hasEnded);
      run = out.position() > offset ? 0 : run;
      if (result.isError() && out.hasRemaining()) {
        out.put(westernChar(bytes.get()));
      }
      if (out.position() > offset || result.isOverflow()) {
        return out.position() - offset;
      }
      if (hasEnded) {
        return -1;
      }
      fill();
    }
  }

  private String westernChar(byte next) {
    if (next != last && ++run == FOREIGN_RUN) {
      undecodable.run();
    }
    last = next;
    return new String(new byte[] {next}, WINDOWS_1252);
  }

  private void fill() throws IOException {
    byte[] more = in.readNBytes(bytes.compact().remaining());
    hasEnded = more.length == 0;
    bytes.put(more).flip();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
