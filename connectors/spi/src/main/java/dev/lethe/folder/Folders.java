package dev.lethe.folder;

import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;

/** Opens folders of files. A connector offers it through {@link java.util.ServiceLoader}. */
public interface Folders {
  CopyFolder open(Place place, Settings settings);

  void clearScratch(Settings settings);

  FileContents contents(Settings settings);
}
