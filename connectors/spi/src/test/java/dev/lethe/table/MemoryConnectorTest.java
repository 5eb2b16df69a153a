package dev.lethe.table;

import dev.lethe.store.MemoryLake;
import dev.lethe.subject.Deployment;
import java.time.Clock;
import java.util.List;
import java.util.Map;

class MemoryConnectorTest extends ConnectorSuite {
  private final MemoryConnector memory = new MemoryConnector();

  @Override
  protected Connector connector() {
    return memory;
  }

  @Override
  protected void create(Deployment deployment, String table) {
    // A purge names files as the lake's store does.
    MemoryLake.of(deployment, Clock.systemUTC());
    memory.create(deployment, table);
  }

  @Override
  protected void append(Deployment deployment, String table, List<Map<String, Object>> rows) {
    memory.table(deployment.folder(deployment.table(table).contract())).append(rows);
  }
}
