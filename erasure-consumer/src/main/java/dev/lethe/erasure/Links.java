package dev.lethe.erasure;

import static java.util.stream.Collectors.groupingBy;

import dev.lethe.fault.Faults;
import dev.lethe.journal.Journal;
import dev.lethe.journal.Outdated;
import dev.lethe.request.SealedIds;
import dev.lethe.search.LinkSource;
import dev.lethe.search.Survey;
import dev.lethe.settings.SubjectType;
import dev.lethe.subject.SubjectRef;
import dev.lethe.subject.TableScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Learns the links of several jobs with one pass over each source, and seals what is new. */
final class Links {
  private final Workshop shop;
  private final List<Job> jobs;

  Links(Workshop shop, List<Job> jobs) {
    this.shop = shop;
    this.jobs = jobs.stream().filter(Job::hasIds).toList();
  }

  /** Answers whether anything was new. */
  boolean learn() {
    SealedIds sealed = new SealedIds(shop.estate());
    Map<SubjectRef, List<SealedIds.Link>> found = new HashMap<>();
    jobs.stream()
        .collect(groupingBy(Job::type))
        .forEach(
            (type, ofType) -> {
              for (SubjectType.Link link : type.links()) {
                try {
                  new LinkSource(shop.estate(), type, link)
                      .learn(Job.together(ofType))
                      .forEach(
                          value ->
                              found
                                  .computeIfAbsent(value.subject(), key -> new ArrayList<>())
                                  .add(value));
                } catch (RuntimeException failure) {
                  ofType.forEach(job -> job.failedToLearn(link, Faults.describe(failure)));
                }
              }
            });
    boolean news = false;
    for (Job job : jobs) {
      Set<SealedIds.Link> fresh =
          job.learn(
              job.subjects().stream()
                  .flatMap(subject -> found.getOrDefault(subject, List.of()).stream())
                  .toList());
      if (!fresh.isEmpty() && !job.isPlan()) {
        sealed.addLinks(job.state().request(), fresh);
        news = true;
      }
    }
    return news;
  }

  /**
   * A record with a new address may have landed since the links were learnt, and erasing its row
   * would lose that link. Once the sources are fenced, no more can come.
   */
  void learnLateArrivals(Survey survey) {
    List<TableScope> sources =
        jobs.stream()
            .map(Job::type)
            .distinct()
            .flatMap(type -> type.links().stream())
            .map(link -> shop.estate().origin(link).table())
            .distinct()
            .filter(
                table ->
                    survey
                        .findings(table)
                        .filter(found -> shop.isStreamed(table, found.snapshot()))
                        .isPresent())
            .toList();
    for (TableScope source : sources) {
      try {
        shop.fences().fence(shop.table(source));
      } catch (RuntimeException failure) {
        // The table's own turn meets the same failure, and reports it.
        Journal.rethrowIfGeneral(failure);
      }
    }
    if (!sources.isEmpty() && learn()) {
      throw new Outdated();
    }
  }
}
