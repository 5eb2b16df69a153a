package dev.lethe.client;

import dev.lethe.fault.Refusal;
import dev.lethe.hold.HeldPeople;
import dev.lethe.ledger.Event;
import dev.lethe.request.LedgerState;
import dev.lethe.screening.FreeText;
import dev.lethe.screening.NamedPeople;
import dev.lethe.screening.OpenProfiles;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.SubjectRef;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Keeps profiles out of the references that are given for holds, lifts and the like. */
final class References {
  private References() {}

  /** {@code subjects} are the people as the ledger knows them. */
  static void requireFit(
      String text,
      Deployment deployment,
      LedgerState book,
      People people,
      Collection<SubjectRef> subjects) {
    requireFit(
        text,
        deployment,
        deployment.settings().subject(people.subjectType()),
        named -> {
          named.add(PeopleLookup.linkIn(people, deployment.settings()).orElse(null), people.ids());
          named.addSealed(book, subjects);
          // Once they are erased and purged, only their suppressions know an address.
          if (FreeText.hasAddressOrNumber(text)
              && subjects.stream().anyMatch(person -> book.lastErasure(person).isPresent())) {
            named.add(Adoptions.suppressed(deployment).only(Set.copyOf(subjects)::contains));
          }
        });
  }

  static void requireFit(
      String text, Deployment deployment, LedgerState book, Event.HoldPlaced hold) {
    SubjectType type =
        hold.subjectType() == null
            ? null
            : deployment.settings().subjects().get(hold.subjectType());
    if (type == null) {
      requireFit(text, deployment, book);
    } else {
      requireFit(
          text,
          deployment,
          type,
          named -> {
            named.add(new HeldPeople(deployment.keys(), List.of(hold)));
            named.addSealed(book, hold.subjects());
          });
    }
  }

  /** For an act that is about nobody in particular. */
  static void requireFit(String text, Deployment deployment, LedgerState book) {
    refuseIf(new OpenProfiles(deployment, book).areIn(text));
  }

  private static void requireFit(
      String text, Deployment deployment, SubjectType type, Consumer<NamedPeople> gather) {
    if (FreeText.mayName(text)) {
      NamedPeople named = new NamedPeople(deployment, type);
      gather.accept(named);
      named.readTables();
      refuseIf(named.areIn(text));
    }
  }

  static void refuseIf(boolean namesSomeone) {
    if (namesSomeone) {
      throw new Refusal(
          "The text may hold a name, an address, a date or a number of the person's, and the ledger"
              + " must name no one. Nothing was recorded. Use other text, such as a ticket's"
              + " number.");
    }
  }
}
