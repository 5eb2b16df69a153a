package dev.lethe.record;

import dev.lethe.wire.Framing;
import org.apache.avro.Schema;

/**
 * A record's schema, prepared for finding its fields without decoding them. It rejects what {@link
 * AvroRecords} rejects, with the same code.
 */
public final class AvroLayout implements FlatLayout {
  /** How a field is held. Only {@code OTHER} is decoded on the way. */
  public enum Kind {
    TEXT,
    INT,
    LONG,
    DATE,
    MILLIS,
    MICROS,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    OTHER
  }

  private static final int NEVER_NULL = -1;

  private final Schema schema;
  private final int start;
  private final Kind[] kinds;
  private final int[] nullBranches;

  public AvroLayout(Schema record) {
    this(record, Framing.HEADER_BYTES);
  }

  /** For records whose framing is this long. */
  AvroLayout(Schema record, int start) {
    this.schema = record;
    this.start = start;
    this.kinds = new Kind[record.getFields().size()];
    this.nullBranches = new int[kinds.length];
    for (Schema.Field field : record.getFields()) {
      Schema type = field.schema();
      boolean optional = type.isUnion() && type.getTypes().size() == 2 && type.isNullable();
      int nullBranch = optional ? (type.getTypes().get(0).isNullable() ? 0 : 1) : NEVER_NULL;
      nullBranches[field.pos()] = nullBranch;
      kinds[field.pos()] = kind(optional ? type.getTypes().get(1 - nullBranch) : type);
    }
  }

  private static Kind kind(Schema type) {
    String logical = type.getLogicalType() == null ? "" : type.getLogicalType().getName();
    return switch (type.getType().getName() + " " + logical) {
      case "string ", "string uuid" -> Kind.TEXT;
      case "int " -> Kind.INT;
      case "long " -> Kind.LONG;
      case "int date" -> Kind.DATE;
      case "long timestamp-millis" -> Kind.MILLIS;
      case "long timestamp-micros" -> Kind.MICROS;
      case "float " -> Kind.FLOAT;
      case "double " -> Kind.DOUBLE;
      case "boolean " -> Kind.BOOLEAN;
      default -> Kind.OTHER;
    };
  }

  public int size() {
    return kinds.length;
  }

  Kind[] kinds() {
    return kinds;
  }

  public Kind kind(int field) {
    return kinds[field];
  }

  /** Each field's name and place, in a record that also knows the aliases. */
  public AvroRecord places() {
    AvroRecord places = new AvroRecord(schema);
    schema.getFields().forEach(field -> places.put(field.name(), field.pos()));
    return places;
  }

  @Override
  public Schema asAvro() {
    return schema;
  }

  @Override
  public AvroCells read(byte[] framed) {
    return readFirst(framed, kinds.length);
  }

  /** Short of all the fields, the rest of the record is not checked. */
  public AvroCells readFirst(byte[] framed, int fields) {
    AvroRecords in = new AvroRecords(framed, start);
    AvroCells cells = new AvroCells(kinds, framed, fields);
    for (int i = 0; i < fields; i++) {
      if (kinds[i] == Kind.OTHER) {
        cells.setOther(i, in.value(schema.getFields().get(i).schema(), 1));
      } else if (in.isPresent(nullBranches[i])) {
        locate(in, i, cells);
      }
    }
    AvroRecords.require(fields < kinds.length || in.isAtEnd());
    return cells;
  }

  private void locate(AvroRecords in, int field, AvroCells cells) {
    switch (kinds[field]) {
      case TEXT -> {
        long length = in.number();
        cells.set(field, in.takeText(length), length);
      }
      case INT, DATE -> cells.set(field, 1, in.smallNumber());
      case LONG, MILLIS, MICROS -> cells.set(field, 1, in.number());
      case FLOAT -> cells.set(field, 1, in.littleEndian(Float.BYTES).getInt());
      case DOUBLE -> cells.set(field, 1, in.littleEndian(Double.BYTES).getLong());
      case BOOLEAN -> cells.set(field, 1, in.truth() ? 1 : 0);
      case OTHER -> throw new IllegalArgumentException();
    }
  }
}
