package dev.lethe.desk;

import dev.lethe.evidence.Verifier;
import dev.lethe.request.RequestState;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the desk borrows from the command line, whose modules it must not depend on. */
public interface Tools {
  /** A streamed table. {@code behind} counts offsets that are not yet masked or landed. */
  record StreamState(String table, long behind, long rejected, List<String> problems) {}

  List<String> ids(Path file, SubjectType type, @Nullable String link, @Nullable String column);

  String report(Deployment deployment, RequestState request, Verifier.Result ledger);

  List<StreamState> streams(Deployment deployment);

  /** What {@code lethe table list} gives. */
  List<?> tables(Deployment deployment);
}
