package dev.lethe.files;

import com.google.common.base.Strings;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.FileContents;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Reads the rows of a workbook, whose cells point into one list of texts. */
final class Sheets {
  private static final String TEXTS = "xl/sharedStrings.xml";
  private static final long MOST_CHARS = 64L << 20;
  private static final int MOST_COLUMNS = 1 << 14;

  private final FileContents.Sink out;
  private final List<String> texts = new ArrayList<>();
  private final BitSet used = new BitSet();
  private long chars;

  Sheets(FileContents.Sink out) {
    this.out = out;
  }

  static boolean holdsCells(String member) {
    return member.equals(TEXTS) || member.matches("xl/worksheets/[^/]*\\.xml");
  }

  void read(List<Source> members) throws IOException {
    for (Source member :
        members.stream().sorted(Comparator.comparing(one -> !one.name().equals(TEXTS))).toList()) {
      XMLInputFactory parsers = XMLInputFactory.newDefaultFactory();
      parsers.setProperty(XMLInputFactory.SUPPORT_DTD, false);
      try (InputStream in = member.open()) {
        read(parsers.createXMLStreamReader(in));
      } catch (XMLStreamException malformed) {
        throw new IOException(malformed);
      }
    }
    // A text can outlive its cell.
    IntStream.range(0, texts.size()).filter(i -> !used.get(i)).forEach(i -> out.text(texts.get(i)));
  }

  private void read(XMLStreamReader xml) throws XMLStreamException {
    Grid grid = new Grid(out);
    List<String> row = new ArrayList<>();
    while (xml.hasNext()) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT && xml.getLocalName().equals("si")) {
        keep(textIn(xml));
      } else if (event == XMLStreamConstants.START_ELEMENT && xml.getLocalName().equals("c")) {
        addCell(xml, row);
      } else if (event == XMLStreamConstants.END_ELEMENT && xml.getLocalName().equals("row")) {
        grid.take(row);
        row.clear();
      } else if (event == XMLStreamConstants.CHARACTERS && !xml.isWhiteSpace()) {
        out.text(xml.getText());
      }
    }
  }

  private void keep(String text) {
    chars += text.length() + Long.SIZE / 2;
    if (chars > MOST_CHARS) {
      throw new Refusal("Its workbook is over the limit of 64 million characters of text.");
    }
    texts.add(text);
  }

  private void addCell(XMLStreamReader xml, List<String> row) throws XMLStreamException {
    boolean isShared = "s".equals(xml.getAttributeValue(null, "t"));
    int column =
        Strings.nullToEmpty(xml.getAttributeValue(null, "r"))
            .chars()
            .takeWhile(Character::isLetter)
            .reduce(0, (before, letter) -> before * 26 + letter - 'A' + 1);
    while (row.size() < Math.min(column, MOST_COLUMNS) - 1) {
      row.add("");
    }
    String value = textIn(xml).strip();
    if (isShared && !value.isEmpty()) {
      row.add(texts.get(Integer.parseInt(value)));
      used.set(Integer.parseInt(value));
    } else {
      row.add(value);
    }
  }

  /** The value of the element that has just begun. A formula is a text of its own. */
  private String textIn(XMLStreamReader xml) throws XMLStreamException {
    StringBuilder text = new StringBuilder();
    for (int depth = 1; depth > 0; ) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT && xml.getLocalName().matches("[tv]")) {
        text.append(xml.getElementText());
      } else if (event == XMLStreamConstants.CHARACTERS && !xml.isWhiteSpace()) {
        out.text(xml.getText());
      } else {
        depth += xml.isStartElement() ? 1 : xml.isEndElement() ? -1 : 0;
      }
    }
    return text.toString();
  }
}
