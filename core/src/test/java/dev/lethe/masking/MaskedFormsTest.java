package dev.lethe.masking;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaskedFormsTest {
  private static final String[] PIECES = {
    "ann", "*", "@", "@mail.example", "1234", " ", "\n", "😀", "$"
  };

  /** A form that missed one would have it masked twice. */
  @ParameterizedTest
  @NullSource
  @ValueSource(
      strings = {
        "email",
        "phone",
        "credit_card",
        "{first2}*[{last3}]",
        "{first1}**@{domain}",
        "n/a"
      })
  void knowsAllThatThePartialMaskWrites(String written) {
    Optional<String> format = Optional.ofNullable(written);
    Random random = new Random(1);
    assertThat(
            Stream.generate(
                    () ->
                        random
                            .ints(random.nextInt(7), 0, PIECES.length)
                            .mapToObj(piece -> PIECES[piece])
                            .collect(Collectors.joining()))
                .limit(5000)
                .map(clear -> PartialMask.apply(clear, format)))
        .allMatch(masked -> MaskedForms.isPartial(masked, format));
  }

  @ParameterizedTest
  @CsvSource({
    ",ann*lee@mail.example",
    ",*31#4155550132",
    "phone,a***@mail.example",
    "{first1}***,Ann***"
  })
  void textThatShowsMoreThanTheMaskIsClear(String format, String text) {
    assertThat(MaskedForms.isPartial(text, Optional.ofNullable(format))).isFalse();
  }
}
