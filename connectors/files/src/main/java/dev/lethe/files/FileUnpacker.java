package dev.lethe.files;

import static java.util.Objects.requireNonNull;

import dev.lethe.fault.Faults;
import dev.lethe.fault.Interrupted;
import dev.lethe.fault.Refusal;
import dev.lethe.folder.FileContents;
import dev.lethe.settings.Place;
import dev.lethe.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.TaggedIOException;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.TaggedInputStream;

/** One reading of one file, and of all that is packed in it. */
final class FileUnpacker {
  private static final int DEEPEST = 8;
  private static final int START = 1 << 16;
  private static final int IN_MEMORY = 1 << 20;

  private final Scratch scratch;
  private final FileContents.Sink out;
  private long unpacked;

  FileUnpacker(Scratch scratch, FileContents.Sink out) {
    this.scratch = scratch;
    this.out = out;
  }

  boolean read(Store.Item file) {
    Place place = file.place();
    return guarded(
        new Source(place.name(), () -> stored(place), place.isLocal() ? place.path() : null), 0);
  }

  /** Its faults are tagged, since they say nothing of the file. */
  private static InputStream stored(Place file) throws IOException {
    try {
      return new TaggedInputStream(
          Store.of(file).open(file).orElseThrow(() -> new NoSuchFileException("")));
    } catch (IOException | RuntimeException failure) {
      throw new TaggedIOException(new IOException(failure), "");
    }
  }

  /** One damaged member does not hide the others. */
  private boolean guarded(Source source, int depth) {
    try {
      return read(source, depth);
    } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError failure) {
      // On damaged input the libraries throw anything, and allocate whatever size the input claims.
      if (failure instanceof RuntimeException unchecked) {
        Interrupted.rethrow(unchecked);
      }
      if (Faults.find(failure, TaggedIOException.class).isPresent()
          || Faults.find(failure, FileSystemException.class).isPresent()) {
        throw new UncheckedIOException(new IOException(failure));
      }
      out.problem(
          Faults.find(failure, Refusal.class)
              .map(Faults::describe)
              .orElse("It is cut short, damaged or encrypted."));
      return false;
    }
  }

  private boolean read(Source whole, int depth) throws IOException {
    if (depth > DEEPEST) {
      throw new Refusal("It is packed past the limit of 8 levels.");
    }
    byte[] start = whole.start(START);
    if (start.length >= Long.BYTES && ByteBuffer.wrap(start).getLong() == 0) {
      read(whole.afterZeros(), depth + 1);
      return false;
    }
    Source source =
        start.length < START && whole.path() == null ? Source.of(whole.name(), start) : whole;
    return switch (FileKind.of(source.name(), start)) {
      case GZIP -> unpack(source, CompressorStreamFactory.GZIP, depth) && depth == 0;
      case ZSTD -> unrewritable(() -> unpack(source, CompressorStreamFactory.ZSTANDARD, depth));
      case BZIP2 -> unrewritable(() -> unpack(source, CompressorStreamFactory.BZIP2, depth));
      case ZIP -> unrewritable(() -> onDisk(source, zip -> unzip(zip, depth)));
      case TAR -> unrewritable(() -> untar(source, depth));
      case PARQUET -> rows(source, new ParquetRows());
      case AVRO -> rows(source, new AvroRows());
      case TEXT ->
          new TextContents(out, part -> guarded(part, depth + 1))
              .read(source, start, start.length < START);
      case TWIN -> false;
      case IMAGE, OTHER -> unrewritable(out::passedOver);
      case UNREADABLE ->
          throw new Refusal(
              "It is or holds a document, a table or an archive in a format that Lethe cannot"
                  + " read.");
    };
  }

  private static boolean unrewritable(IORunnable reading) throws IOException {
    reading.run();
    return false;
  }

  private boolean rows(Source source, FileFormat format) throws IOException {
    onDisk(source, file -> format.pass(file, null, new PlainRecords(out)));
    return true;
  }

  private boolean unpack(Source packed, String codec, int depth) throws IOException {
    IOSupplier<InputStream> bytes =
        () -> {
          InputStream in = packed.open();
          try {
            return metered(
                new CompressorStreamFactory(true).createCompressorInputStream(codec, in));
          } catch (IOException failure) {
            in.close();
            throw failure;
          }
        };
    return read(new Source(packed.name().replaceFirst("\\.\\w+$", ""), bytes, null), depth + 1);
  }

  private void unzip(Path file, int depth) throws IOException {
    try (ZipFile zip = ZipFile.builder().setPath(file).get()) {
      Map<Boolean, List<Source>> byBeingCells =
          Collections.list(zip.getEntries()).stream()
              .filter(entry -> !entry.isDirectory())
              .map(
                  entry ->
                      new Source(entry.getName(), () -> metered(zip.getInputStream(entry)), null))
              .collect(Collectors.partitioningBy(member -> Sheets.holdsCells(member.name())));
      requireNonNull(byBeingCells.get(false)).forEach(member -> member(member, depth));
      new Sheets(out).read(requireNonNull(byBeingCells.get(true)));
    }
  }

  private void untar(Source source, int depth) throws IOException {
    try (TarArchiveInputStream tar = new TarArchiveInputStream(source.open())) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        String name = entry.getName();
        if (entry.getRealSize() <= IN_MEMORY) {
          member(Source.of(name, tar.readAllBytes()), depth);
        } else {
          onDisk(
              new Source(name, () -> metered(CloseShieldInputStream.wrap(tar)), null),
              file -> member(Source.of(name, file), depth));
        }
      }
    }
  }

  private void member(Source member, int depth) {
    out.text(member.name());
    guarded(member, depth + 1);
  }

  /** For the formats that are read from their end. */
  private void onDisk(Source source, IOConsumer<Path> reader) throws IOException {
    if (source.path() != null) {
      reader.accept(source.path());
      return;
    }
    try (Scratch.File copy = scratch.file()) {
      try (InputStream in = source.open();
          OutputStream to = Files.newOutputStream(copy.path())) {
        in.transferTo(to);
      }
      reader.accept(copy.path());
    }
  }

  private InputStream metered(InputStream bytes) {
    return new ProxyInputStream(bytes) {
      @Override
      protected void afterRead(int count) {
        unpacked += Math.max(count, 0);
        FilePass.requireWithinLimit(unpacked);
      }
    };
  }
}
