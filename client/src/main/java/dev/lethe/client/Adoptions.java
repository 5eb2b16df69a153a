package dev.lethe.client;

import com.google.common.collect.Iterables;
import dev.lethe.adopt.Adopter;
import dev.lethe.adopt.Adoption;
import dev.lethe.fault.Refusal;
import dev.lethe.kafka.SuppressionFeed;
import dev.lethe.kafka.TopicAdmin;
import dev.lethe.ledger.Event;
import dev.lethe.request.OpenLedger;
import dev.lethe.request.RequestState;
import dev.lethe.settings.Settings;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectMatcher;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Declares the places in which a request's proof has found its people, so that it can go on. */
public final class Adoptions {
  private final Settings settings;

  public Adoptions(Settings settings) {
    this.settings = settings;
  }

  /** Searches the lake again, and changes nothing. */
  public Adoption preview(String requestId) {
    Deployment deployment = Deployment.load(settings.file());
    OpenLedger ledger = new OpenLedger(settings);
    ledger.requireSameKey();
    RequestState request = ledger.request(requestId);
    return new Adopter(deployment, ledger.book(), suppressed(deployment), Clock.systemUTC())
        .preview(request);
  }

  /**
   * Records what {@link #preview} answered, and writes its files. A running eraser then takes them
   * up by itself. {@code by} is the member of staff, if known.
   */
  public void adopt(String requestId, Adoption adoption, @Nullable String by) {
    if (adoption.files().isEmpty()) {
      throw new Refusal("There is nothing to adopt.");
    }
    OpenLedger ledger = new OpenLedger(settings);
    Deployment before = Deployment.load(settings.file());
    List<Event.Adopted> entries = new ArrayList<>();
    for (String id : Iterables.concat(List.of(requestId), adoption.reopens())) {
      StaffWords words = new StaffWords(before, ledger.request(id));
      entries.add(
          adoption.entry(id, words.recordable(by == null ? null : OpenLedger.requireName(by))));
    }
    // The entries come first, or an eraser could widen a request that needs a new approval.
    adoption.write(settings.file(), () -> ledger.append(() -> entries));
  }

  /** Everyone who is suppressed, as the topic has them now. */
  static SubjectMatcher suppressed(Deployment deployment) {
    try (TopicAdmin topics = new TopicAdmin(deployment.settings());
        SuppressionFeed feed = new SuppressionFeed(deployment, Clock.systemUTC())) {
      topics.ensureSuppressions();
      feed.readToEnd();
      return feed.index();
    }
  }
}
