package dev.lethe.desk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.Template;
import dev.lethe.fault.Faults;
import dev.lethe.fault.Refusal;
import dev.lethe.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Fills the templates, which escape every value, and puts the frame around them. */
final class Pages {
  private static final List<String> TEMPLATES =
      List.of(
          "frame",
          "error",
          "sign-in",
          "queue",
          "new",
          "review",
          "exports",
          "request",
          "holds",
          "map",
          "retention",
          "audit");

  private record Tab(String path, String label) {}

  private static final List<Tab> TABS =
      List.of(
          new Tab("/", "Queue"),
          new Tab("/new", "New request"),
          new Tab("/exports", "Exports"),
          new Tab("/holds", "Holds"),
          new Tab("/map", "Data map"),
          new Tab("/retention", "Retention and streams"),
          new Tab("/audit", "Audit"));

  private final Map<String, Template> templates;
  private final Health health;

  Pages(Health health) {
    Mustache.Compiler compiler =
        Mustache.compiler()
            .defaultValue("")
            .emptyStringIsFalse(true)
            .zeroIsFalse(true)
            .withLoader(name -> new StringReader(source(name)));
    this.templates =
        TEMPLATES.stream().collect(toMap(name -> name, name -> compiler.compile(source(name))));
    this.health = health;
  }

  private static String source(String template) {
    return new String(resource(template + ".html"), UTF_8);
  }

  static byte[] resource(String name) {
    try (InputStream in =
        requireNonNull(Pages.class.getResourceAsStream("/dev/lethe/desk/" + name))) {
      return in.readAllBytes();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  List<Route> routes() {
    return Map.of("desk.css", "text/css", "desk.js", "text/javascript", "icon.svg", "image/svg+xml")
        .entrySet()
        .stream()
        .map(
            asset ->
                Route.get(
                    "/assets/" + asset.getKey(),
                    Route.Access.ANYONE,
                    call ->
                        call.http().contentType(asset.getValue()).result(resource(asset.getKey()))))
        .toList();
  }

  /** {@code tab} is the path of the tab that the page belongs under. */
  void show(Call call, String template, String tab, String title, Model model) {
    Staff staff = call.caller();
    model
        .with("csrf", call.csrf())
        .with("title", title)
        .with("staff", staff == null ? null : staff.name())
        .with("approver", staff != null && staff.is(Role.APPROVER))
        .with("requester", staff != null && staff.is(Role.REQUESTER))
        .with("actor", staff != null && staff.mayHold())
        .with(
            "roles",
            staff == null
                ? null
                : staff.roles().stream().sorted().map(Words::of).collect(joining(", ")))
        .with("warning", staff == null ? null : health.warning().orElse(null))
        .each(
            "tabs",
            TABS.stream().filter(one -> staff != null && mayOpen(staff, one)).toList(),
            one ->
                new Model()
                    .with("path", one.path())
                    .with("label", one.label())
                    .with("current", one.path().equals(tab)));
    model.with("body", requireNonNull(templates.get(template)).execute(model.values()));
    call.http()
        .contentType("text/html; charset=utf-8")
        .result(requireNonNull(templates.get("frame")).execute(model.values()).getBytes(UTF_8));
  }

  private static boolean mayOpen(Staff staff, Tab tab) {
    return tab.path().equals("/new")
        ? staff.mayHold()
        : !tab.path().equals("/exports") || staff.is(Role.APPROVER);
  }

  void error(Call call, Problem problem) {
    call.http().status(problem.status());
    show(
        call,
        "error",
        "",
        switch (problem.status()) {
          case 403 -> "You may not do this";
          case 404 -> "Not found";
          case 500, 503 -> "This is not available now";
          default -> "That did not work";
        },
        new Model().with("error", Faults.describe(problem)));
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
