package dev.lethe.delta;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A value on its way to another process of the same Lethe. It is Java's serialisation, which also
 * takes our records, paths and optionals here. Released records cannot promise a serial form.
 */
public final class SerializedTask<T> implements Serializable {
  private static final long serialVersionUID = 1;

  private final byte[] bytes;

  private record OfRecord(Class<?> type, List<@Nullable Object> parts) implements Serializable {
    private Object readResolve() throws ReflectiveOperationException {
      Constructor<?> canonical =
          type.getDeclaredConstructor(
              Arrays.stream(type.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new));
      canonical.setAccessible(true);
      return canonical.newInstance(parts.toArray());
    }
  }

  private record OfOptional(@Nullable Object value) implements Serializable {
    private Object readResolve() {
      return Optional.ofNullable(value);
    }
  }

  private record OfPath(String text) implements Serializable {
    private Object readResolve() {
      return Path.of(text);
    }
  }

  public SerializedTask(T value) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new Packer(packed)) {
      out.writeObject(value);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    this.bytes = packed.toByteArray();
  }

  @SuppressWarnings({"unchecked", "BanSerializableRead"})
  public T open() {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return (T) in.readObject();
    } catch (IOException | ClassNotFoundException failure) {
      throw new IllegalStateException(failure);
    }
  }

  private static final class Packer extends ObjectOutputStream {
    Packer(OutputStream out) throws IOException {
      super(out);
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object value) throws IOException {
      if (value instanceof Optional<?> optional) {
        return new OfOptional(optional.orElse(null));
      }
      if (value instanceof Path path) {
        return new OfPath(path.toString());
      }
      if (!value.getClass().isRecord() || value instanceof Serializable) {
        return value;
      }
      List<@Nullable Object> parts = new ArrayList<>();
      for (RecordComponent part : value.getClass().getRecordComponents()) {
        try {
          Method accessor = part.getAccessor();
          accessor.setAccessible(true);
          parts.add(accessor.invoke(value));
        } catch (ReflectiveOperationException failure) {
          throw new IOException(failure);
        }
      }
      return new OfRecord(value.getClass(), parts);
    }
  }
}
