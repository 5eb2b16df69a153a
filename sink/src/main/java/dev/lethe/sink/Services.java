package dev.lethe.sink;

import dev.lethe.ledger.Holds;
import dev.lethe.ledger.Ledger;
import dev.lethe.registry.RestSchemaRegistry;
import dev.lethe.registry.SchemaRegistry;
import dev.lethe.subject.Estate;
import dev.lethe.topics.Clients;
import dev.lethe.topics.SuppressionFeed;
import dev.lethe.topics.TopicAdmin;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** What all the tables of one process share. */
public record Services(
    Estate estate,
    Clock clock,
    SchemaRegistry registry,
    SuppressionFeed suppressions,
    Ledger ledger,
    Holds holds,
    TopicAdmin topics)
    implements AutoCloseable {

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
    return new Suppressor(
        table,
        suppressions.index(),
        (term, produced) -> {
          if (suppressions.index().owners(term, produced).isEmpty()) {
            return List.of();
          }
          // Matches are rare, so each one can afford to ask afresh about lifts and holds.
          Optional.ofNullable(produced).ifPresent(suppressions::readLiftsBefore);
          ledger.refresh();
          return holds.notHeld(table.name(), suppressions.index().owners(term, produced));
        });
  }

  @Override
  public void close() {
    suppressions.close();
    topics.close();
  }
}
