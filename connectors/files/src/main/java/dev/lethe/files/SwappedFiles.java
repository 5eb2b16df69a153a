package dev.lethe.files;

import dev.lethe.fault.Refusal;
import dev.lethe.folder.OldFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;

/** The files that swaps have replaced on a disk, where a writer may still have one open. */
final class SwappedFiles implements OldFiles {
  /** A busy writer always has more, and must not keep the eraser from its other work. */
  private static final int MOST_ROUNDS = 16;

  private final List<Swap> swaps;

  SwappedFiles(List<Swap> swaps) {
    this.swaps = swaps;
  }

  List<Swap> swaps() {
    return swaps;
  }

  @Override
  public boolean carryOver() {
    int rounds = 0;
    while (true) {
      List<RuntimeException> faults = new ArrayList<>();
      boolean any = false;
      for (Swap swap : swaps) {
        try {
          any |= Uncheck.get(new LateLines(swap)::carryOver);
        } catch (Refusal | UncheckedIOException fault) {
          faults.add(fault);
        }
      }
      if (!any || ++rounds == MOST_ROUNDS) {
        if (!faults.isEmpty()) {
          throw faults.get(0);
        }
        return rounds > 0;
      }
    }
  }

  /** Why a purge would wait now, if it would. It changes nothing. */
  Optional<String> obstacle() {
    return swaps.stream()
        .filter(swap -> Writers.of(swap.old()) == Writers.SOME)
        .findFirst()
        .map(SwappedFiles::stillOpen);
  }

  private static String stillOpen(Swap swap) {
    return "A program still has a replaced file open for writing, now under the name "
        + swap.old().getFileName()
        + ", so the purge waits. Its lines are carried over meanwhile. Have it open its file"
        + " again, as a restart or a rotation does.";
  }

  @Override
  public void remove() {
    Uncheck.run(() -> remove(Writers::of));
  }

  void remove(Function<Path, Writers> writersOf) throws IOException {
    // Asked first: a file that has no writer can gain nothing after its last lines are carried.
    Map<Swap, Writers> writers = new HashMap<>();
    for (Swap swap : swaps) {
      writers.put(swap, writersOf.apply(swap.old()));
    }
    List<Swap> open = swaps.stream().filter(swap -> writers.get(swap) == Writers.SOME).toList();
    if (carryOver()) {
      // Nobody has searched those lines yet.
      throw new InUse(
          open.isEmpty()
              ? "A program still appends to a file that was replaced. Have it open the file again."
              : stillOpen(open.get(0)));
    }
    List<Swap> staying = withTheirSuccessors(open);
    for (Swap swap : swaps) {
      if (!staying.contains(swap)) {
        purge(swap, writers.get(swap) == Writers.NONE);
      }
    }
    if (!open.isEmpty()) {
      throw new InUse(stillOpen(open.get(0)));
    }
  }

  private List<Swap> withTheirSuccessors(List<Swap> open) throws IOException {
    List<Swap> chain = new ArrayList<>(open);
    for (int next = 0; next < chain.size(); next++) {
      Swap swap = chain.get(next);
      Optional<Path> successor = new LateLines(swap).successor(SwapNote.read(swap.note()));
      swaps.stream()
          .filter(later -> successor.equals(Optional.of(later.old())) && !chain.contains(later))
          .forEach(chain::add);
    }
    return chain;
  }

  private static void purge(Swap swap, boolean hasNoWriter) throws IOException {
    SwapNote note = SwapNote.read(swap.note());
    new LateLines(swap).requireOnlyAppended(note);
    if (Files.size(swap.old()) > note.carried()) {
      throw new InUse(
          "The replaced file "
              + swap.old().getFileName()
              + " ends in a line that is not carried over yet, so the purge waits. Have its writer"
              + " end the line.");
    }
    // Nobody appends to Parquet once it is whole.
    if (hasNoWriter || FilePass.isParquet(swap.old())) {
      swap.remove();
    } else {
      swap.blank(note);
    }
  }
}
