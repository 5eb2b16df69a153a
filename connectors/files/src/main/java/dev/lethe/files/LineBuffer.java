package dev.lethe.files;

import java.util.function.Consumer;

/** Collects a line. One that is too long to keep is passed on in pieces, which overlap. */
final class LineBuffer {
  private static final int LONGEST = 1 << 20;
  static final int OVERLAP = 300;

  private final StringBuilder line = new StringBuilder();
  private final Consumer<String> out;

  LineBuffer(Consumer<String> out) {
    this.out = out;
  }

  void add(char next) {
    if (line.append(next).length() > LONGEST) {
      int end = breakBefore(line, LONGEST);
      out.accept(line.substring(0, end));
      line.delete(0, breakBefore(line, end - OVERLAP));
    }
  }

  void add(String text) {
    text.chars().forEach(next -> add((char) next));
  }

  boolean isEmpty() {
    return line.isEmpty();
  }

  void end() {
    out.accept(line.toString());
    line.setLength(0);
  }

  /** A place nearby that is within no word, whose half could be taken for somebody else's value. */
  static int breakBefore(CharSequence text, int at) {
    for (int place = at; place > at - OVERLAP / 2; place--) {
      if (" \t,;\"'<>|".indexOf(text.charAt(place)) >= 0) {
        return place;
      }
    }
    return at;
  }
}
