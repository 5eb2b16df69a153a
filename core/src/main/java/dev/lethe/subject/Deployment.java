package dev.lethe.subject;

import static java.util.Comparator.comparing;

import dev.lethe.contract.Contract;
import dev.lethe.contract.ContractFolder;
import dev.lethe.contract.ErasureStrategy;
import dev.lethe.contract.Field;
import dev.lethe.contract.FieldType;
import dev.lethe.contract.Masking;
import dev.lethe.digest.Hmac;
import dev.lethe.fault.Location;
import dev.lethe.fault.Mistake;
import dev.lethe.fault.Refusal;
import dev.lethe.json.Json;
import dev.lethe.keys.Keys;
import dev.lethe.keys.PersonKeys;
import dev.lethe.masking.ClearFields;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;
import dev.lethe.settings.SubjectType;
import dev.lethe.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings, contracts and keys of one deployment, checked against each other. */
public final class Deployment {
  private final Settings settings;
  private final Keys keys;
  private final TableLocator locator;
  private final PersonKeys personKeys;
  private final Map<String, TableScope> tables = new LinkedHashMap<>();

  private final Map<String, TableScope> folders = new LinkedHashMap<>();

  public Deployment(Settings settings, List<Contract> contracts) {
    this.settings = settings;
    this.keys = Keys.of(settings);
    this.locator = new TableLocator(settings);
    this.personKeys = new PersonKeys(settings, keys);
    for (Contract contract : contracts.stream().sorted(comparing(Contract::table)).toList()) {
      tables.put(contract.table(), new TableScope(contract, settings.subjects().values(), null));
    }
    settings.streams().forEach(this::checkStream);
    Copies copies = new Copies(settings, tables);
    for (Settings.Copy copy : settings.copies()) {
      TableScope scope = copies.scope(copy);
      (copy.isFiles() ? folders : tables).put(scope.name(), scope);
    }
    settings.subjects().values().forEach(this::checkSubject);
  }

  public static Deployment load(Path settingsFile) {
    return load(Settings.read(settingsFile, System::getenv));
  }

  /** Reads the contracts that the settings name. */
  public static Deployment load(Settings settings) {
    return new Deployment(
        settings,
        ContractFolder.read(settings.contracts()).with(settings.otherContracts()).requireSound());
  }

  public Settings settings() {
    return settings;
  }

  public Keys keys() {
    return keys;
  }

  /** For Lethe's own modules. */
  public PersonKeys personKeys() {
    return personKeys;
  }

  /** The copies that are folders of files. */
  public List<TableScope> folders() {
    return List.copyOf(folders.values());
  }

  public Optional<TableScope> findFolder(String name) {
    return Optional.ofNullable(folders.get(name));
  }

  /** A table or a folder of files, by its name in the evidence. */
  public TableScope tableOrFolder(String name) {
    return findFolder(name).orElseGet(() -> table(name));
  }

  /**
   * A copy, and those of other contracts that lie in the same table. Nothing for any other table.
   */
  public List<TableScope> copiesSharing(TableScope table) {
    return tablesAndFolders().stream()
        .filter(other -> table.copyOf().isPresent() && other.copyOf().isPresent())
        .filter(other -> folder(other.contract()).equals(folder(table.contract())))
        .toList();
  }

  public List<TableScope> tablesAndFolders() {
    return Stream.concat(tables.values().stream(), folders.values().stream()).toList();
  }

  /** The Delta tables: those of the contracts, and the copies that are tables. */
  public List<TableScope> tables() {
    return List.copyOf(tables.values());
  }

  public TableScope table(String name) {
    TableScope table = tables.get(name);
    if (table == null) {
      throw new Refusal(
          "No contract has the table '" + name + "'. " + Words.suggest(name, tables.keySet()));
    }
    return table;
  }

  public Optional<TableScope> findTable(String name) {
    return Optional.ofNullable(tables.get(name));
  }

  /** The raw topic of a streamed table. */
  public String rawTopic(String table) {
    Settings.Source source = settings.streams().get(table(table).name());
    if (source == null) {
      String wayOut = "Add '" + table + ": TOPIC' under 'streams' in " + settings.file() + ".";
      throw new Refusal(table + " has no raw topic. " + wayOut);
    }
    return source.topic();
  }

  /** The folder of a table. A relative path in a contract starts at the lake. */
  public Place folder(Contract contract) {
    return locator.folder(contract);
  }

  /**
   * Empty where the contract leads nowhere, which the table's own outcome says. An outage of the
   * catalog throws.
   */
  public Optional<Place> findPlace(TableScope table) {
    try {
      return Optional.of(folder(table.contract()));
    } catch (Mistake noPath) {
      return Optional.empty();
    }
  }

  /** For Lethe's own modules. */
  public TableLocator locator() {
    return locator;
  }

  /** The columns that a link's values are learnt from. */
  public List<Origin> origins(SubjectType.Link link) {
    return link.from().stream().map(this::origin).toList();
  }

  private Origin origin(SubjectType.ColumnName from) {
    List<Origin> parts =
        from.parts().stream()
            .map(part -> column(part, true, "'from' must be table.column"))
            .toList();
    if (parts.stream().map(Origin::table).distinct().count() > 1) {
      throw from.mistake(
          "the parts of '" + from.text() + "' lie in several tables. Name columns of one.");
    }
    return new Origin(parts.get(0).table(), parts.stream().map(Origin::field).toList());
  }

  /** Whether a link is learnt from this table. */
  public boolean isSource(TableScope table, SubjectType.Link link) {
    return origins(link).stream().anyMatch(origin -> origin.table().name().equals(table.name()));
  }

  boolean isLearntHashed(SubjectType.Link link) {
    return origins(link).stream()
        .anyMatch(origin -> origin.field().isMaskedBy(Masking.Strategy.HASH));
  }

  /** The columns of a table from which links are learnt. */
  public List<KeyColumn> linkSources(TableScope table) {
    List<KeyColumn> sources = new ArrayList<>();
    for (SubjectType type : settings.subjects().values()) {
      for (SubjectType.Link link : type.links()) {
        origins(link).stream()
            .filter(origin -> origin.table().name().equals(table.name()))
            .forEach(origin -> sources.addAll(KeyColumn.of(type, link, origin.parts())));
      }
    }
    return sources;
  }

  /** Tells salts apart in the ledger, without giving one away. */
  public String saltFingerprint() {
    return settings
        .salt()
        .map(salt -> keys.evidence().hex("salt\0" + salt).substring(0, 16))
        .orElse("");
  }

  /** A column of a table, or several that make one key. */
  public record Origin(TableScope table, List<Field> parts) {
    /** The last part, which stands for the key. */
    public Field field() {
      return parts.get(parts.size() - 1);
    }

    public KeyColumn as(SubjectType type, SubjectType.Link link) {
      return new KeyColumn(type, link, field(), parts);
    }

    /** The other links by which its rows are told apart, where they have no id. */
    public List<SubjectType.Link> upstream(SubjectType type, SubjectType.Link link) {
      return table.keyColumns(type).stream()
          .flatMap(key -> Stream.ofNullable(key.link()))
          .filter(other -> !other.equals(link))
          .distinct()
          .toList();
    }
  }

  /** Changes whenever the contracts or the subjects change in a way that bears on an erasure. */
  public String digest() {
    List<Object> facts = new ArrayList<>();
    for (TableScope table : tablesAndFolders()) {
      Contract contract = table.contract();
      table.textColumns().forEach(field -> facts.add(field.path()));
      facts.add(
          List.of(
              contract.domain(),
              contract.table(),
              contract.version(),
              contract.enabled(),
              contract.erasure()));
      facts.add(
          List.of(
              contract.primaryKey(), contract.address().map(Contract.Address::text).orElse("")));
      contract.allFields().forEach(field -> facts.add(describe(field)));
      contract
          .governance()
          .name()
          .filter(name -> settings.catalog().isPresent())
          .ifPresent(name -> facts.add(name.text()));
      table
          .keyColumns()
          .forEach(key -> facts.add(List.of(key.type().name(), key.kind(), key.path())));
    }
    for (SubjectType type : settings.subjects().values()) {
      facts.add(
          List.of(
              type.name(),
              type.unlink(),
              type.owns().stream().map(SubjectType.ColumnName::text).toList()));
      type.links().forEach(link -> facts.add(List.of(link.sources(), link.match())));
      type.links().stream().filter(SubjectType.Link::keep).forEach(link -> facts.add(link.name()));
      type.sameIds().forEach(table -> facts.add(List.of("same ids", table.text())));
    }
    return Hmac.sha256(Json.write(facts));
  }

  private static List<Object> describe(Field field) {
    String masking = field.masking().map(found -> Words.of(found.strategy())).orElse("");
    return List.of(field.path(), field.required(), field.personal(), masking);
  }

  private void checkStream(String table, Settings.Source source) {
    Location at = source.location();
    ClearFields.requireKnownNames(TableScope.among(tables, table, at).contract(), source);
    if (!table.matches("[A-Za-z0-9._-]+")) {
      throw at.mistake(
          "a streamed table names topics, so it may hold only letters, digits, '.', '_' and '-'.");
    }
    String own =
        "(erasure|retention)-(requests|evidence|suppressions)|"
            + Pattern.quote(table)
            + "\\.(masked|rejected|redriven)";
    if (source.topic().matches(Pattern.quote(settings.topics().prefix()) + "(" + own + ")")) {
      throw at.mistake("this is one of Lethe's own topics. Name the raw topic.");
    }
  }

  private void checkMentions(SubjectType type) {
    type.mentions()
        .forEach(name -> column(name, false, "'mentions' must name a column, as table.column"));
    for (TableScope table : tablesAndFolders()) {
      for (Field field : table.mentions(type)) {
        boolean isText =
            field.stored().type() == FieldType.Primitive.STRING
                && field.masking().isEmpty()
                && !field.steps().isRepeated();
        String listed = "'" + field.path() + "' is under 'mentions', ";
        if (!isText || table.contract().isPrimaryKey(field)) {
          throw field.mistake(
              listed
                  + "which takes only text that is not masked, not in a list or map, and no primary"
                  + " key. Remove it there.");
        }
        if (table.contract().erasure() == ErasureStrategy.NOT_APPLICABLE) {
          throw field.mistake(
              listed
                  + "and the erasure strategy of "
                  + table.name()
                  + " is not_applicable. Choose another.");
        }
      }
    }
  }

  private void checkSubject(SubjectType type) {
    new KeyRules(this, type).check();
    checkMentions(type);
    type.sameIds().forEach(name -> TableScope.among(tables, name.text(), name.location()));
    type.owns().forEach(name -> column(name, false, "'owns' must name a column, as table.column"));
  }

  /** {@code rule} begins the mistake for a name that fits no column. */
  private Origin column(SubjectType.ColumnName name, boolean qualified, String rule) {
    return columns(qualified ? tables() : tablesAndFolders())
        .filter(found -> name.names(found.table().name(), found.field().path()))
        .filter(found -> !qualified || !name.text().equalsIgnoreCase(found.field().path()))
        .findFirst()
        .orElseThrow(() -> unknownColumn(name, rule));
  }

  private static Stream<Origin> columns(List<TableScope> tables) {
    return tables.stream()
        .flatMap(
            table ->
                table.contract().visibleFields().map(field -> new Origin(table, List.of(field))));
  }

  private Mistake unknownColumn(SubjectType.ColumnName name, String rule) {
    List<String> all =
        columns(tables()).map(one -> one.table().name() + "." + one.field().path()).toList();
    String near =
        Words.nearest(name.text(), all).map(found -> " Did you mean '" + found + "'?").orElse("");
    return name.mistake(rule + ", and no contract has '" + name.text() + "'." + near);
  }
}
