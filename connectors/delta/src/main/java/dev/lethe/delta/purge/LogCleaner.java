package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Comparators;
import dev.lethe.json.Json;
import dev.lethe.settings.Place;
import dev.lethe.table.LogRepair;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One pass over a log, which takes out predicates and the bounds of files that are gone. A file
 * that still exists has been searched, and its statistics say no more than it does, so queries keep
 * them.
 */
final class LogCleaner {
  /** A writer dates a removal by its own clock. */
  private static final Duration SKEW = Duration.ofMinutes(1);

  private final LogWalk log;
  private final LogColumns columns;
  private final LogRepair.Cleaning cleaning;
  private final Instant removedBy;
  private final Duration tombstoneLife;

  private long lastUnclean = -1;
  private boolean needsCut;
  private Instant carriedUntil = Instant.EPOCH;
  private boolean hasReplaced;

  /** Later checkpoints are cleaned only of the files that were removed by {@code committedAt}. */
  LogCleaner(
      LogWalk log,
      LogColumns columns,
      LogRepair.Cleaning cleaning,
      Instant committedAt,
      Duration tombstoneLife) {
    this.log = log;
    this.columns = columns;
    this.cleaning = cleaning;
    this.removedBy = committedAt.plus(SKEW);
    this.tombstoneLife = tombstoneLife;
  }

  /** Answers what is left, after replacing what can be replaced or without that. */
  Optional<LogRepair.Remains> run(boolean replaces) {
    log.forEach(
        part -> part.version() <= cleaning.version() || part.isCheckpoint(),
        part -> clean(part, replaces));
    return lastUnclean < 0
        ? Optional.empty()
        : Optional.of(new LogRepair.Remains(lastUnclean, needsCut, carriedUntil));
  }

  boolean hasReplaced() {
    return hasReplaced;
  }

  private void clean(LogWalk.Part part, boolean replaces) throws IOException {
    Place file = part.file().place();
    InPlace place = InPlace.isPossible(part.file()) ? new InPlace(file) : null;
    Editor editor = new Editor(part);
    EditedFile edited = EditedFile.of(file, editor);
    if (!edited.isChanged() && !editor.namesPartition) {
      return;
    }
    byte[] bytes = place != null && edited.isChanged() ? edited.bytes().orElse(null) : null;
    if (replaces && place != null && bytes != null) {
      place.replace(bytes);
      hasReplaced = true;
    }
    boolean stays = bytes == null || editor.namesPartition;
    if (stays || !replaces) {
      lastUnclean = Math.max(lastUnclean, part.version());
    }
    if (stays) {
      needsCut = true;
      carriedUntil = Comparators.max(carriedUntil, editor.carriedUntil);
    }
  }

  private final class Editor implements ActionEditor {
    private final LogWalk.Part part;
    private final boolean isTelling;
    private boolean namesPartition;
    private Instant carriedUntil = Instant.EPOCH;

    Editor(LogWalk.Part part) {
      this.part = part;
      this.isTelling = cleaning.telling().contains(part.file().place());
    }

    @Override
    public boolean wants(String path) {
      return log.isGone(path);
    }

    @Override
    public boolean editFile(ObjectNode json, boolean isRemoval) {
      FileAction action = new FileAction(json);
      if (part.version() > cleaning.version()
          && (!isRemoval || action.removedAt().isAfter(removedBy))) {
        return false;
      }
      boolean namesValue = log.isPartitionGone(action.path()) && isPersonal(action.partition());
      boolean hasBounds =
          action.isGarbled()
              || action.bounds().stream()
                  .flatMap(JsonNode::propertyStream)
                  .anyMatch(cell -> isTelling(cell.getKey(), cell.getValue()));
      namesPartition |= namesValue;
      // Spark and delta-rs keep a removal's path in their checkpoints, and not its statistics.
      if (isRemoval && (namesValue || (hasBounds && part.isCheckpoint()))) {
        carriedUntil = Comparators.max(carriedUntil, action.removedAt().plus(tombstoneLife));
      }
      if (hasBounds) {
        action.dropBounds(this::isTelling);
      }
      return hasBounds;
    }

    private boolean isPersonal(ObjectNode partition) {
      return partition.propertyStream().anyMatch(cell -> columns.isPersonal(cell.getKey()))
          || columns.anyValue(partition, cleaning.judge()::isValue);
    }

    private boolean isTelling(String column, JsonNode bound) {
      return LogColumns.values(bound).findAny().isPresent()
          && (isTelling
              || !columns.isHarmless(column)
              || columns.anyValue(Json.object().set(column, bound), cleaning.judge()::isValue));
    }

    @Override
    public boolean editInfo(ObjectNode info) {
      List<CommitTexts.Text> going = CommitTexts.of(info).stream().filter(this::goes).toList();
      going.forEach(CommitTexts.Text::clear);
      return !going.isEmpty();
    }

    private boolean goes(CommitTexts.Text text) {
      String value = text.value();
      if (text.kind() == CommitTexts.Kind.PREDICATE) {
        return (isTelling
                || !columns.isHarmlessPredicate(value)
                || cleaning.judge().isNamedIn(value))
            && !cleaning.judge().isHeld(value);
      }
      return cleaning.judge().isNamedIn(value)
          || (isTelling && text.kind() == CommitTexts.Kind.REMARK);
    }
  }
}
