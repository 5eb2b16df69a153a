package dev.lethe.store;

import dev.lethe.settings.Place;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A store that can replace an object on condition that it has not changed. */
public interface Bucket {
  /** Saves an object as a local file, and answers its entity tag. Empty if there is none. */
  Optional<String> download(Place object, Path to);

  /** Answers false, and changes nothing, if the object no longer has this tag. */
  boolean replaceIfUnchanged(Place object, String tag, Path content, String label);

  /** When an object was written, not counting such replacements. Empty if there is none. */
  Optional<Instant> firstWritten(Place object);

  /** The keys below a folder at which a versioned bucket notes a deletion. */
  List<Place> deleteMarkers(Place folder);

  /** The label of the last such replacement, if the object is still that one. */
  Optional<String> label(Place object);
}
