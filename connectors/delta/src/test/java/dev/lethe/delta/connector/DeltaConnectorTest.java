package dev.lethe.delta.connector;

import dev.lethe.delta.Append;
import dev.lethe.delta.LakeTable;
import dev.lethe.delta.TableDefinition;
import dev.lethe.subject.Deployment;
import dev.lethe.table.Connector;
import dev.lethe.table.ConnectorSuite;
import java.util.List;
import java.util.Map;

class DeltaConnectorTest extends ConnectorSuite {
  @Override
  protected Connector connector() {
    return new DeltaConnector();
  }

  @Override
  protected void create(Deployment deployment, String table) {
    new TableDefinition(deployment, deployment.table(table)).fit();
  }

  @Override
  protected void append(Deployment deployment, String table, List<Map<String, Object>> rows) {
    LakeTable lake = LakeTable.of(deployment, deployment.table(table).contract());
    new Append(lake, lake.require(), rows, List.of()).commit(Map.of());
  }
}
