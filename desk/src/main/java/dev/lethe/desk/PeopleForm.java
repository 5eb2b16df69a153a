package dev.lethe.desk;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import dev.lethe.client.People;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Limits;
import dev.lethe.fault.Refusal;
import dev.lethe.settings.SubjectType;
import io.javalin.http.UploadedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The fields with which a form names people: what identifies them, and typed values or an uploaded
 * list.
 */
final class PeopleForm {
  private static final String UPLOAD = "/uploaded-list";

  private record Way(SubjectType type, @Nullable String link) {
    String key() {
      return type.name() + "/" + requireNonNullElse(link, "");
    }

    Model shown(String chosen) {
      String label = StringUtils.capitalize(type.name()) + ", by " + requireNonNullElse(link, "id");
      return new Model()
          .with("key", key())
          .with("label", label)
          .with("current", key().equals(chosen));
    }
  }

  private final DeskService service;
  private final List<Way> ways = new ArrayList<>();

  PeopleForm(DeskService service, boolean withLinks) {
    this.service = service;
    for (SubjectType type : service.settings().subjects().values()) {
      ways.add(new Way(type, null));
      for (SubjectType.Link link : type.links()) {
        if (withLinks && !link.keep()) {
          ways.add(new Way(type, link.name()));
        }
      }
    }
  }

  Model offer(Call call, Model model) {
    return model.each("ways", ways, way -> way.shown(call.field("who")));
  }

  People read(Call call) throws IOException {
    Way way =
        ways.stream()
            .filter(one -> one.key().equals(call.field("who")))
            .findFirst()
            .orElseThrow(() -> new Refusal("Choose how the people are identified."));
    // Pasted ids bring invisible characters with them, and would then match nobody.
    List<String> typed =
        call.field("ids")
            .lines()
            .map(line -> StringUtils.strip(line, " \t\u00A0\u200B\uFEFF"))
            .filter(line -> !line.isEmpty())
            .toList();
    UploadedFile file = call.http().isMultipartFormData() ? call.http().uploadedFile("file") : null;
    boolean uploaded = file != null && !file.filename().isEmpty();
    if (uploaded != typed.isEmpty()) {
      throw new Refusal(
          uploaded
              ? "Type the people or upload a list, but not both."
              : "Say who is meant: give at least one id or address.");
    }
    if (typed.stream().anyMatch(line -> line.matches(".*[,;\t].*"))) {
      throw new Refusal(
          "Write one id or address on each line, with no commas. Upload a list that has columns.");
    }
    List<String> ids = uploaded ? listed(requireNonNull(file), way, call.field("column")) : typed;
    People people = new People(way.type().name(), ids, way.link());
    if (people.ids().size() > Limits.IDS_PER_REQUEST) {
      throw new Refusal("The desk takes up to 10,000 people at once. Split the list.");
    }
    return people;
  }

  private List<String> listed(UploadedFile upload, Way way, String column) throws IOException {
    // In memory, so that no crash leaves the ids on a disk.
    try (FileSystem memory = Jimfs.newFileSystem(Configuration.unix());
        InputStream content = upload.content()) {
      Path file = memory.getPath(UPLOAD);
      Files.copy(content, file);
      return service.tools().ids(file, way.type(), way.link(), column.isEmpty() ? null : column);
    } catch (Refusal refusal) {
      throw new Refusal(
          Faults.describe(refusal)
              .replace(UPLOAD + ":", "The list, line ")
              .replace(UPLOAD, "The list")
              .replace(", or give --whole-lines", "")
              .replace("--column", "the field 'Column'"));
    }
  }
}
