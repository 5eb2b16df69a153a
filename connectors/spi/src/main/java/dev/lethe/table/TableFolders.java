package dev.lethe.table;

import dev.lethe.settings.Place;
import java.util.List;

/** The tables under a folder, with a contract or without, and the folders that cannot be listed. */
public record TableFolders(List<Place> tables, List<Place> unlisted) {
  /** A place's name in messages and evidence, without the values of partition folders. */
  public static String nameOf(Place lake, Place folder) {
    return (folder.startsWith(lake) ? lake.wayTo(folder) : folder.toString())
        .replaceAll("=[^/]+", "=*");
  }
}
