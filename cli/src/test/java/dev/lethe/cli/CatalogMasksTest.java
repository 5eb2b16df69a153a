package dev.lethe.cli;

import static dev.lethe.fixture.Setups.contract;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.fixture.Setups;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogMasksTest {
  @TempDir Path folder;

  private Run lethe(String contract, String... words) {
    Setups.write(folder.resolve("contracts/c.yaml"), contract);
    return Run.lethe(
        Stream.concat(
                Stream.of(words),
                Stream.of(
                    "-c", Setups.write(folder.resolve("lethe.yaml"), "lake: lake").toString()))
            .toArray(String[]::new));
  }

  @Test
  void databricksGetsTagsMasksAndFiltersWithEveryNameQuoted() {
    String contract =
        contract(
                "riders",
                "name: region, type: string",
                "name: email, type: string, pii: true, masking: hash",
                "name: select, type: long, security_groups: [support, \"o'hara\"]")
            + "materialization: {location: 'table:main.`my-schema`.`odd``name`'}\n"
            + "extensions: {dev.lethe: {row_filter: {column: region, groups: {eu: [FR, DE]}}}}";

    String sql = lethe(contract, "catalog", "masks").exits(0).out();

    assertThat(sql.replaceAll("___[0-9a-f]{8}", "").replace("`main`.`my-schema`.", "~"))
        .isEqualTo(
            """
            ALTER TABLE ~`odd``name` SET TAGS ('lethe_personal' = 'true', 'lethe_erasure' = 'nullify');
            ALTER TABLE ~`odd``name` ALTER COLUMN `email` SET TAGS ('lethe_personal' = 'true', 'lethe_masking' = 'hash');
            CREATE OR REPLACE FUNCTION ~`lethe_mask__odd_name__select`(`stored` BIGINT) RETURNS BIGINT
              RETURN CASE WHEN (is_account_group_member('o\\'hara') OR is_account_group_member('support')) THEN `stored` END;
            ALTER TABLE ~`odd``name` ALTER COLUMN `select` SET MASK ~`lethe_mask__odd_name__select`;
            CREATE OR REPLACE FUNCTION ~`lethe_filter__odd_name__region`(`stored` STRING) RETURNS BOOLEAN
              RETURN ((is_account_group_member('eu')) AND CAST(`stored` AS STRING) IN ('FR', 'DE'));
            ALTER TABLE ~`odd``name` SET ROW FILTER ~`lethe_filter__odd_name__region` ON (`region`);
            """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[a, b]", "[b, a, a]", "'a, b'", "[' a ', b]"})
  void groupsAsPeopleTypeThemGiveTheSameSql(String groups) {
    assertThat(
            lethe(
                    contract("t", "name: x, type: string, security_groups: " + groups),
                    "catalog",
                    "masks")
                .exits(0)
                .out())
        .contains("(is_account_group_member('a') OR is_account_group_member('b'))");
  }

  @Test
  void checkFindsGroupsThatCannotBeHonoured() {
    String contract =
        contract(
                "t",
                "name: fine, type: string, security_groups: [a]",
                "name: hashed, type: string, masking: hash, security_groups: [a]",
                "name: nobody, type: string, security_groups: {a: b}")
            + "extensions: {dev.lethe: {row_filter: {column: hashed, groups: {a: [x]}}}}";

    assertThat(lethe(contract, "check", "--json").exits(0).json().get("findings"))
        .filteredOn(finding -> finding.get("rule").asText().equals("unhonoured-groups"))
        .extracting(finding -> finding.get("field").asText())
        .containsExactlyInAnyOrder("hashed", "nobody", "null");
    Run masks = lethe(contract, "catalog", "masks").exits(2);
    assertThat(masks.out()).isEmpty();
    assertThat(masks.err()).contains("'row_filter' needs a top-level column");
  }

  @ParameterizedTest
  @ValueSource(strings = {"main.riders", "a.b.c.d", "a.`b.c", "a..c", "{missing}.b.c"})
  void malformedNameIsRefusedWithItsLine(String name) {
    assertThat(
            lethe(
                    contract("t", "name: x, type: string")
                        + "materialization: {location: 'table:"
                        + name
                        + "'}",
                    "catalog",
                    "masks")
                .exits(2)
                .err())
        .contains("c.yaml:6");
  }

  @Test
  void odcsLoadsWithAFreeFormFilterAndOnlyTheMasksRefuseIt() {
    String contract =
        """
        apiVersion: v3.0.2
        kind: DataContract
        version: 1.0.0
        schema:
          - name: t
            properties:
              - {name: x, logicalType: string, customProperties: [{property: securityGroup, value: a}]}
        """;
    assertThat(lethe(contract, "catalog", "masks").exits(0).out()).contains("SET MASK");

    String filtered = contract + "customProperties: [{property: rowFilter, value: region = 1}]";
    assertThat(lethe(filtered, "check").exits(0).out()).contains("unhonoured-groups");
    lethe(filtered, "catalog", "masks").exits(2);
  }

  @Test
  void realContractsGiveStableSql() {
    Path settings =
        Setups.write(
            folder.resolve("lethe.yaml"), "contracts: '" + Setups.corpus("rideflow") + "'");
    String sql = Run.lethe("catalog", "masks", "-c", settings.toString()).exits(0).out();

    assertThat(sql)
        .contains("SET TAGS")
        .isEqualTo(Run.lethe("catalog", "masks", "-c", settings.toString()).out());
  }
}
