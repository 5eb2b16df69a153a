package dev.lethe.delta.purge;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.table.LogRepair;
import java.util.OptionalLong;

/** Looks through a log for what is left of people whose files are gone. It changes nothing. */
final class MentionSearch implements ActionEditor {
  private final LogWalk log;
  private final LogColumns columns;
  private final LogRepair.Judge judge;
  private long version;
  private OptionalLong last = OptionalLong.empty();

  MentionSearch(LogWalk log, LogColumns columns, LogRepair.Judge judge) {
    this.log = log;
    this.columns = columns;
    this.judge = judge;
  }

  /** After a version, only commits can bring something new. */
  OptionalLong lastAfter(long after) {
    log.forEach(
        part -> part.version() > after && (after < 0 || !part.isCheckpoint()),
        part -> {
          version = part.version();
          EditedFile.of(part.file().place(), this);
        });
    return last;
  }

  @Override
  public boolean wants(String path) {
    return log.isGone(path);
  }

  @Override
  public boolean editFile(ObjectNode json, boolean isRemoval) {
    FileAction action = new FileAction(json);
    note(
        action.bounds().stream().anyMatch(row -> columns.anyValue(row, judge::isValue))
            || (log.isPartitionGone(action.path())
                && columns.anyValue(action.partition(), judge::isValue)));
    return false;
  }

  @Override
  public boolean editInfo(ObjectNode info) {
    note(CommitTexts.of(info).stream().anyMatch(text -> judge.isNamedIn(text.value())));
    return false;
  }

  private void note(boolean isMention) {
    if (isMention) {
      last = OptionalLong.of(version);
    }
  }
}
