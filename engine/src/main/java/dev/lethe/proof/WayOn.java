package dev.lethe.proof;

import com.google.common.collect.Lists;
import dev.lethe.profile.Cell;
import dev.lethe.profile.Party;
import dev.lethe.scan.ValueKinds;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Fact;
import dev.lethe.subject.TableScope;
import dev.lethe.text.Words;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * The declaration that would erase a finding, as far as the sightings alone tell. An adoption tries
 * it, and takes another where it would fail or reach somebody else.
 */
public final class WayOn {
  private WayOn() {}

  /**
   * One sentence, which names no place.
   *
   * @param column the findings in one column
   * @param site all the people's hits in the same table or file, their keys among them
   */
  public static String of(List<Proof.Hit> column, List<Proof.Hit> site, SubjectType type) {
    List<Sighting> here = Lists.transform(column, Proof.Hit::sighting);
    Site place = column.get(0).site();
    TableScope scope = place.scope();
    if (place.kind() != Site.Kind.TABLE) {
      return ofFile(place);
    }
    if (here.stream().anyMatch(seen -> !seen.inJson().isEmpty())) {
      return "Declare the column under 'copies', with 'json_column', so that the whole record"
          + " goes.";
    }
    if (!here.stream().allMatch(seen -> fills(seen) && isOwn(seen, type))) {
      return "Name the column under 'mentions'.";
    }
    if (scope != null && !scope.keyColumns(type).isEmpty()) {
      return "Mark the column as personal.";
    }
    List<Sighting> around =
        site.stream()
            .map(Proof.Hit::sighting)
            .filter(seen -> seen.fills() && seen.inJson().isEmpty() && isOwn(seen, type))
            .toList();
    String key =
        around.stream().anyMatch(seen -> seen.meaning() == Sighting.Meaning.KEY)
            ? "its id column"
            : around.stream().anyMatch(seen -> seen.kind().matches("email|phone"))
                ? "a link by address or number"
                : "a link by name and street, or its columns under 'mentions'";
    return (scope == null ? "Give the table a contract" : "Mark the column as personal")
        + ", and declare "
        + key
        + ".";
  }

  /** For any site but a table's current rows. */
  public static String ofFile(Site site) {
    boolean isDeclared = site.scope() != null;
    if (site.kind().isHistory()) {
      return isDeclared
          ? "The purge removes it."
          : "Give the table a contract, so that the purge cleans it, or have its owner remove the"
              + " old versions and clean the log.";
    }
    if (site.kind() == Site.Kind.TEXT) {
      return "Remove the file, or the person's values from it and from its name.";
    }
    return isDeclared
        ? "Mark the field as personal in the copy's contract, or name it under 'mentions'."
        : "Declare its folder under 'copies', if that holds only such files, or remove it.";
  }

  /** Whether a cell is for this value alone. A street's has the town too, or a part of its name. */
  public static boolean fills(Sighting seen) {
    String name =
        StringUtils.substringAfterLast(
            "." + seen.column() + (seen.inJson().isEmpty() ? "" : "." + seen.inJson()), '.');
    return seen.fills()
        || (seen.kind().equals(Words.of(Fact.Kind.STREET)) && ValueKinds.isNamedAsAnAddress(name));
  }

  /** Whether a column is, by its name, that of the row's own person and not of another role. */
  public static boolean isOwn(String column, String inJson, SubjectType type) {
    String role = new Cell(column, inJson, "", "").role(type.name());
    return role.isEmpty() || Party.isAddressRole(role);
  }

  private static boolean isOwn(Sighting seen, SubjectType type) {
    return isOwn(seen.column(), seen.inJson(), type);
  }
}
