package dev.lethe.contract;

import dev.lethe.text.Words;
import dev.lethe.yaml.Yaml;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the masking and erasure strategies of one table, noting those that are unknown. */
record Strategies(String table, List<Defect> defects) {
  Optional<Masking> masking(String field, Yaml strategy, Yaml format) {
    if (strategy.optionalText().filter(word -> !word.equalsIgnoreCase("none")).isEmpty()) {
      return Optional.empty();
    }
    Masking.Strategy known =
        parse(Masking.Strategy.class, strategy, field, Masking.Strategy.REDACT);
    Optional<String> template =
        format.optionalText().filter(text -> known == Masking.Strategy.PARTIAL);
    if (template.isPresent() && !Masking.isFormat(template.get())) {
      String problem =
          "unknown masking_format. Use email, phone, credit_card, or a template with {firstN},"
              + " {lastN} or {domain}.";
      defects.add(new Defect(Defect.Kind.UNKNOWN_STRATEGY, table, field, format.mistake(problem)));
    }
    return Optional.of(new Masking(known, template));
  }

  ErasureStrategy erasure(Yaml strategy) {
    return strategy.isPresent()
        ? parse(ErasureStrategy.class, strategy, null, ErasureStrategy.NULLIFY)
        : ErasureStrategy.NULLIFY;
  }

  private <E extends Enum<E>> E parse(
      Class<E> type, Yaml value, @Nullable String field, E standIn) {
    String word = value.text();
    Optional<E> known = Words.parse(type, word);
    if (known.isEmpty()) {
      String problem = "unknown strategy '" + word + "'. " + Words.suggest(word, Words.all(type));
      defects.add(new Defect(Defect.Kind.UNKNOWN_STRATEGY, table, field, value.mistake(problem)));
    }
    return known.orElse(standIn);
  }
}
