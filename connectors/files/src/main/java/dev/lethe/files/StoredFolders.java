package dev.lethe.files;

import dev.lethe.folder.CopyFolder;
import dev.lethe.folder.FileContents;
import dev.lethe.folder.Folders;
import dev.lethe.settings.Place;
import dev.lethe.settings.Settings;

/** Folders of the files that {@link FilePass} knows. */
public final class StoredFolders implements Folders {
  @Override
  public CopyFolder open(Place place, Settings settings) {
    return new StoredFolder(place, settings);
  }

  @Override
  public void clearScratch(Settings settings) {
    Scratch.of(settings).clear();
  }

  @Override
  public FileContents contents(Settings settings) {
    return (file, out) -> new FileUnpacker(Scratch.of(settings), out).read(file);
  }
}
