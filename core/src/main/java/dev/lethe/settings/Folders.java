package dev.lethe.settings;

import dev.lethe.fault.Location;
import java.net.URI;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a folder or a URI that a user wrote into a path. */
public final class Folders {
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):/");

  private Folders() {}

  public static Path resolve(Path base, String text, Location at) {
    Matcher scheme = SCHEME.matcher(text);
    try {
      if (!scheme.lookingAt()) {
        return base.resolve(text).normalize();
      }
      if (scheme.group(1).equalsIgnoreCase("file")) {
        return Path.of(URI.create(text.replace(" ", "%20"))).normalize();
      }
    } catch (IllegalArgumentException malformed) {
      throw at.mistake("this is not a valid path. Write a folder, or file:///a/folder.");
    }
    throw at.mistake(
        "Lethe cannot yet commit safely to " + scheme.group(1) + " storage. Use a folder.");
  }
}
