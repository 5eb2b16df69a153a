package dev.lethe.desk;

import static dev.lethe.desk.Route.Access.ANYONE;
import static dev.lethe.desk.Route.Access.APPROVER;
import static dev.lethe.desk.Route.Access.REQUESTER_OR_APPROVER;
import static dev.lethe.desk.Route.Access.STAFF;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.Template;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** Fills the templates, which escape every value, and puts the frame around them. */
final class Pages {
  private record Tab(String path, String label, Route.Access access) {
    Model shown(String current) {
      return new Model()
          .with("path", path)
          .with("label", label)
          .with("current", path.equals(current));
    }
  }

  private static final List<Tab> TABS =
      List.of(
          new Tab("/", "Queue", STAFF),
          new Tab("/new", "New request", REQUESTER_OR_APPROVER),
          new Tab("/exports", "Exports", APPROVER),
          new Tab("/holds", "Holds", STAFF),
          new Tab("/map", "Data map", STAFF),
          new Tab("/retention", "Retention and streams", STAFF),
          new Tab("/audit", "Audit", STAFF));

  private final Mustache.Compiler compiler =
      Mustache.compiler()
          .defaultValue("")
          .emptyStringIsFalse(true)
          .zeroIsFalse(true)
          .withLoader(Pages::source);
  private final Map<String, Template> templates = new ConcurrentHashMap<>();
  private final Health health;

  Pages(Health health) {
    this.health = health;
  }

  private static Reader source(String template) {
    return new InputStreamReader(resource(template + ".html"), UTF_8);
  }

  List<Route> routes() {
    return List.of(
        asset("/assets/", "desk.css", "text/css"),
        asset("/assets/", "desk.js", "text/javascript"),
        asset("/assets/", "icon.svg", "image/svg+xml"));
  }

  static Route asset(String folder, String name, String type) {
    return Route.get(
        folder + name, ANYONE, call -> call.http().contentType(type).result(resource(name)));
  }

  private static ByteArrayInputStream resource(String name) {
    try {
      return new ByteArrayInputStream(IOUtils.resourceToByteArray("/dev/lethe/desk/" + name));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** {@code tab} is the path of the tab that the page belongs under. */
  void show(Call call, String template, String tab, String title, Model model) {
    model.with("csrf", call.csrf()).with("title", title);
    Staff staff = call.caller();
    if (staff != null) {
      model
          .with("staff", staff.name())
          .with("approver", staff.is(Role.APPROVER))
          .with("requester", staff.is(Role.REQUESTER))
          .with("actor", staff.may(REQUESTER_OR_APPROVER))
          .with("roles", staff.roleNames())
          .each("warning", health.warnings())
          .each(
              "tabs",
              TABS.stream().filter(one -> staff.may(one.access())).toList(),
              one -> one.shown(tab));
    }
    model.with("body", fill(template, model));
    call.http()
        .contentType("text/html; charset=utf-8")
        .result(fill("frame", model).getBytes(UTF_8));
  }

  private String fill(String template, Model model) {
    return templates
        .computeIfAbsent(template, name -> compiler.compile(source(name)))
        .execute(model.values());
  }

  void error(Call call, Problem problem) {
    call.http().status(problem.status());
    String title =
        switch (problem.status()) {
          case 403 -> "You may not do this";
          case 404 -> "Not found";
          case 500, 503 -> "This is not available now";
          default -> "That did not work";
        };
    show(call, "error", "", title, new Model().with("error", Faults.describe(problem)));
  }

  /**
   * A form's action. If it is refused, its page is shown again, with the reason and all that was
   * typed.
   */
  static Route.Action form(Route.Action action, BiConsumer<Call, Model> page) {
    return call -> {
      try {
        action.answer(call);
      } catch (Refusal refusal) {
        Problem problem = Problem.of(refusal);
        call.http().status(problem.status());
        page.accept(call, typed(call).with("error", Faults.describe(problem)));
      }
    };
  }

  private static Model typed(Call call) {
    Model model = new Model();
    Stream.of("ids", "column", "case", "asked", "reason", "head")
        .forEach(name -> model.with("typed_" + name, call.field(name)));
    return model;
  }
}
