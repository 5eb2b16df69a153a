package dev.lethe.sink;

import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Ledger;
import dev.lethe.ledger.internal.Lifts;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.subject.Estate;
import dev.lethe.topics.Clients;
import dev.lethe.topics.SuppressionFeed;
import dev.lethe.topics.TopicAdmin;
import java.time.Clock;

/** What all the tables of one process share. */
public record Services(
    Estate estate,
    Clock clock,
    SchemaRegistry registry,
    SuppressionFeed suppressions,
    Ledger ledger,
    Holds holds,
    TopicAdmin topics,
    Lifts lifts)
    implements AutoCloseable {

  public Services(
      Estate estate,
      Clock clock,
      SchemaRegistry registry,
      SuppressionFeed suppressions,
      Ledger ledger,
      Holds holds,
      TopicAdmin topics) {
    this(estate, clock, registry, suppressions, ledger, holds, topics, new Lifts(holds));
    ledger.alsoTell(lifts::read);
  }

  public Services(Estate estate, Clock clock) {
    this(estate, clock, new Holds());
  }

  private Services(Estate estate, Clock clock, Holds holds) {
    this(
        estate,
        clock,
        new RestSchemaRegistry(estate.settings().registry()),
        new SuppressionFeed(estate, clock),
        new Ledger(estate.settings(), clock, holds::read),
        holds,
        new TopicAdmin(estate.settings()));
  }

  public Clients clients() {
    return new Clients(estate.settings());
  }

  public Suppressor suppressor(StreamedTable table) {
    Exemptions exemptions = new Exemptions(table, suppressions.index(), ledger, holds, lifts);
    return new Suppressor(table, suppressions.index(), exemptions, exemptions::isHeld);
  }

  @Override
  public void close() {
    suppressions.close();
    topics.close();
  }
}
