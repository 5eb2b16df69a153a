package dev.lethe.stack;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Tag("interop")
@Execution(ExecutionMode.SAME_THREAD)
class PostgresKeyStoreIT extends KeyStoreSuite {
  private static final AtomicInteger TESTS = new AtomicInteger();
  private static Postgres server;

  private final String prefix = "t" + TESTS.incrementAndGet();

  @BeforeAll
  static void start() throws Exception {
    assumeTrue(Postgres.isInstalled(), "LETHE_POSTGRES is not set; see docs/testing.md");
    server = new Postgres();
  }

  @AfterAll
  static void stop() throws Exception {
    if (server != null) {
      server.close();
    }
  }

  private String url(String name) {
    return "jdbc:postgresql://127.0.0.1:" + server.port() + "/" + prefix + name;
  }

  @Override
  String emptyStore(String name) throws Exception {
    server.sql("CREATE DATABASE " + prefix + name);
    return url(name);
  }

  @Override
  String copy(String from, String to) throws Exception {
    server.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'; CREATE DATABASE %s TEMPLATE %1$s"
            .formatted(prefix + from, prefix + to));
    return url(to);
  }

  @Override
  AutoCloseable outage() throws Exception {
    server.crash();
    return server::start;
  }

  @Override
  void goBackTo(String copy) throws Exception {
    server.sql("DROP DATABASE " + prefix + "live WITH (FORCE)");
    copy(copy, "live");
  }
}
