package dev.lethe.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.lethe.digest.Hmac;
import dev.lethe.subject.SubjectRef;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that the ledger records. No event holds an id or a data value. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Event.Takeover.class, name = "takeover"),
  @JsonSubTypes.Type(value = Event.Accepted.class, name = "accepted"),
  @JsonSubTypes.Type(value = Event.Suppressed.class, name = "suppressed"),
  @JsonSubTypes.Type(value = Event.RewriteBegun.class, name = "rewrite_begun"),
  @JsonSubTypes.Type(value = Event.RewriteEnded.class, name = "rewrite_ended"),
  @JsonSubTypes.Type(value = Evidence.class, name = "erasure"),
  @JsonSubTypes.Type(value = Event.HoldPlaced.class, name = "hold_placed"),
  @JsonSubTypes.Type(value = Event.HoldReleased.class, name = "hold_released"),
  @JsonSubTypes.Type(value = Event.Lifted.class, name = "lifted"),
  @JsonSubTypes.Type(value = Event.RecheckAsked.class, name = "recheck_asked"),
  @JsonSubTypes.Type(value = Event.Rechecked.class, name = "rechecked"),
  @JsonSubTypes.Type(value = Event.RetentionAsked.class, name = "retention_asked"),
  @JsonSubTypes.Type(value = Retention.class, name = "retention"),
  @JsonSubTypes.Type(value = Event.PurgeAsked.class, name = "purge_asked"),
  @JsonSubTypes.Type(value = Event.PurgeRan.class, name = "purge_ran"),
  @JsonSubTypes.Type(value = Event.LogCheckpointed.class, name = "log_checkpointed"),
  @JsonSubTypes.Type(value = Event.TopicEnds.class, name = "topic_ends"),
  @JsonSubTypes.Type(value = Event.Waived.class, name = "waived"),
  @JsonSubTypes.Type(value = Event.PathWaived.class, name = "path_waived"),
  @JsonSubTypes.Type(value = Event.WaiverEnded.class, name = "waiver_ended"),
  @JsonSubTypes.Type(value = Event.Adopted.class, name = "adopted"),
  @JsonSubTypes.Type(value = Event.Remasked.class, name = "remasked"),
  @JsonSubTypes.Type(value = Decision.Requested.class, name = "requested"),
  @JsonSubTypes.Type(value = Decision.Planned.class, name = "planned"),
  @JsonSubTypes.Type(value = Decision.Approved.class, name = "approved"),
  @JsonSubTypes.Type(value = Decision.Cancelled.class, name = "cancelled"),
  @JsonSubTypes.Type(value = Event.Exported.class, name = "exported"),
  @JsonSubTypes.Type(value = Event.KeysDeleted.class, name = "keys_deleted"),
  @JsonSubTypes.Type(value = Event.KeysRolled.class, name = "keys_rolled")
})
public sealed interface Event
    permits Event.Takeover,
        Event.Accepted,
        Event.Suppressed,
        Event.RewriteBegun,
        Event.RewriteEnded,
        Evidence,
        Event.HoldPlaced,
        Event.HoldReleased,
        Event.Lifted,
        Event.RecheckAsked,
        Event.Rechecked,
        Event.PurgeAsked,
        Event.PurgeRan,
        Event.LogCheckpointed,
        Event.TopicEnds,
        Event.RetentionAsked,
        Event.Waived,
        Event.PathWaived,
        Event.WaiverEnded,
        Event.Adopted,
        Event.Remasked,
        Event.Exported,
        Event.KeysDeleted,
        Event.KeysRolled,
        Decision,
        Retention {

  /**
   * An eraser became the active one. Any with a lower epoch must stop.
   *
   * @param caseRef where it was an operator, who accepted the ledger as it stood
   * @param lost the hashes of published entries that this operator knew it to lack
   * @param begins where the active eraser only repeats its epoch: the requests whose suppressions
   *     it is about to publish, and which can no longer be cancelled. Streams of the first release
   *     would stop at a new kind of entry.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Takeover(
      long epoch,
      @Nullable String caseRef,
      @Nullable List<String> lost,
      @Nullable List<String> begins)
      implements Event {
    public Takeover(long epoch, @Nullable String caseRef, @Nullable List<String> lost) {
      this(epoch, caseRef, lost, null);
    }

    public Takeover(long epoch) {
      this(epoch, null, null);
    }
  }

  /** A well-formed request, whose ids are sealed elsewhere. */
  record Accepted(
      String requestId,
      @Nullable String caseRef,
      String subjectType,
      List<SubjectRef> subjects,
      String subjectsDigest,
      String contractsDigest,
      boolean dryRun,
      boolean allowBulk,
      boolean idsLookHashed,
      @Nullable String planId,
      Instant requestedAt,
      @Nullable Instant dueAt,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ByLink byLink)
      implements Event {
    /** Names the folder of its sealed ids, and its receipt in the store of person keys. */
    public String fingerprint() {
      return Hmac.sha256(requestId + "\0" + subjectsDigest).substring(0, 32);
    }
  }

  /** The link by which a request named its people, and for how many of them no id was found. */
  record ByLink(String link, int withoutId) {}

  /**
   * Someone accepts that a request leaves what the deep search finds in this column.
   *
   * @param column {@code *} for what cannot be read, and null for all at and below the place
   */
  record Waived(
      String requestId,
      String table,
      @Nullable String column,
      String reason,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String by)
      implements Event {}

  /** The same for every request, until the waiver is ended. */
  record PathWaived(
      String waiverId, String path, @Nullable String column, String reason, @Nullable String by)
      implements Event {}

  /** The end of a standing waiver. */
  record WaiverEnded(String waiverId) implements Event {}

  /**
   * Contracts and settings were changed, so that a request's findings can be erased.
   *
   * @param places as {@code table.column}
   * @param contractsDigest after the change
   */
  record Adopted(String requestId, List<String> places, String contractsDigest, @Nullable String by)
      implements Event {}

  /**
   * People's own data was copied out for them. {@code by} is the member of staff, where one is
   * known.
   */
  record Exported(
      String exportId,
      String caseRef,
      String subjectType,
      List<SubjectRef> subjects,
      long rows,
      boolean whole,
      @Nullable String by)
      implements Event {}

  /**
   * A table's old rows are being brought up to its contract's masking, and its old files are owed a
   * purge.
   *
   * @param version once no row is left to mask, the first version that is known to have none
   * @param waitsFor why the purge is not finished, once it has begun
   */
  record Remasked(
      String runId,
      String table,
      String caseRef,
      long rows,
      @Nullable Long version,
      boolean filesGone,
      boolean purged,
      @Nullable String waitsFor)
      implements Event {}

  /**
   * A request passed its guards, and these subjects are suppressed from this offset on.
   *
   * @param unmatched those of its subjects whom no search has found in any row
   */
  record Suppressed(
      String requestId,
      int subjectCount,
      String digest,
      String salt,
      long offset,
      @Nullable List<SubjectRef> unmatched)
      implements Event {}

  /**
   * A rewrite is about to commit as this version of a table, or past appends that take it. With
   * this the log can settle, after a crash, whether the rows were changed.
   *
   * @param rowsExpired the rows that it deletes for their age
   * @param rewriter {@code direct} or {@code spark}
   */
  record RewriteBegun(
      String rewriteId,
      String table,
      long version,
      List<Share> shares,
      long rowsExpired,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String rewriter)
      implements Event {
    public RewriteBegun(
        String rewriteId, String table, long version, List<Share> shares, long rowsExpired) {
      this(rewriteId, table, version, shares, rowsExpired, null);
    }
  }

  /**
   * One request's part in a rewrite.
   *
   * @param unfindable the changed rows that no later search will match
   */
  record Share(String requestId, long rows, long unfindable) {}

  /** The log showed whether a rewrite was committed. */
  record RewriteEnded(String rewriteId, boolean committed) implements Event {}

  /**
   * A legal hold on a table, or on subjects. The eraser repeats the entry when it has learnt more
   * about what the hold covers.
   *
   * @param forms keyed digests of the ids in every form that tables store them
   * @param salt the fingerprint of the salt that went into those
   * @param digests of the ids and links under the suppression key, which the streams have too
   * @param folder where the table lay, from the lake on
   * @param tableId Delta's id of that table
   */
  record HoldPlaced(
      String holdId,
      String caseRef,
      @Nullable String table,
      @Nullable String subjectType,
      List<SubjectRef> subjects,
      List<String> forms,
      String salt,
      @Nullable List<String> digests,
      @Nullable String folder,
      @Nullable String tableId)
      implements Event {
    public HoldPlaced(
        String holdId,
        String caseRef,
        @Nullable String table,
        @Nullable String subjectType,
        List<SubjectRef> subjects,
        List<String> forms,
        String salt) {
      this(holdId, caseRef, table, subjectType, subjects, forms, salt, null, null, null);
    }

    public HoldPlaced withDigests(List<String> all) {
      return new HoldPlaced(
          holdId, caseRef, table, subjectType, subjects, forms, salt, all, folder, tableId);
    }

    public HoldPlaced withTable(String at, @Nullable String id) {
      return new HoldPlaced(
          holdId, caseRef, table, subjectType, subjects, forms, salt, digests, at, id);
    }
  }

  /**
   * Person keys are deleted for a request. Old copies of their store have them until a roll.
   *
   * @param keys how many so far
   * @param columns those that were written under such keys, as {@code table.column}
   */
  record KeysDeleted(String requestId, long keys, List<String> columns) implements Event {}

  /** The wrapping keys below this generation are destroyed. {@code keys} were wrapped again. */
  record KeysRolled(int generation, long keys) implements Event {}

  /** The end of a hold. */
  record HoldReleased(String holdId, String caseRef) implements Event {}

  /** These subjects came back, and their records are kept from this time on. */
  record Lifted(String caseRef, String subjectType, List<SubjectRef> subjects, Instant from)
      implements Event {}

  /** Someone wants a recheck now. */
  record RecheckAsked(String runId) implements Event {}

  /** A recheck has ended, and with it those that had been asked for. */
  record Rechecked(List<String> runIds, List<Checked> tables, List<String> reopened)
      implements Event {}

  /**
   * What a recheck saw in one table.
   *
   * @param basis a digest of all that the search depended on, apart from the table's rows
   * @param rowsFound rows in which a suppressed person's values were back
   * @param problem why the table could not be searched in full
   */
  record Checked(
      String table,
      @Nullable Long version,
      String basis,
      long rowsFound,
      @Nullable String problem) {}

  /** A table's owner has confirmed the deletion of its rows from before the cutoff. */
  record RetentionAsked(String runId, String table, String caseRef, String window, Instant cutoff)
      implements Event {}

  /** Someone wants every applied request purged now. */
  record PurgeAsked(String runId) implements Event {}

  /** The purges that had been asked for have gone as far as they can. */
  record PurgeRan(List<String> runIds) implements Event {}

  /** Only earlier releases wrote this, for a checkpoint below which they would cut a log. */
  record LogCheckpointed(String table, String tableId, long version) implements Event {}

  /** Where the topics ended once these requests had been applied. */
  record TopicEnds(List<String> requestIds, List<TopicEnd> topics) implements Event {}

  /** The end offset of each partition of a topic, in the order of the partitions. */
  record TopicEnd(String topic, String topicId, List<Long> offsets) {}
}
