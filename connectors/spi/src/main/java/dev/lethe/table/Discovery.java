package dev.lethe.table;

import dev.lethe.settings.Place;
import java.util.List;
import java.util.Map;

/**
 * The tables that a deployment can see and no contract leads to.
 *
 * @param tables their names, by their places. A table goes by its name in the catalog if it has one
 * @param unlisted why a place cannot be listed or reached, by its name
 * @param otherFormats the catalog's tables that cannot be read
 */
public record Discovery(
    Map<Place, String> tables, Map<String, String> unlisted, List<String> otherFormats) {}
