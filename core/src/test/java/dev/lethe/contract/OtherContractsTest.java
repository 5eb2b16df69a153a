package dev.lethe.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.fixture.Setups;
import dev.lethe.subject.Deployment;
import dev.lethe.subject.TableScope;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OtherContractsTest {
  private static final String DCS =
      """
      dataContractSpecification: 1.1.0
      id: urn:shop
      info: {title: Shop, version: 2.0.0}
      models:
        buyers:
          config: {lethe: {location: shop/buyers, erasure: delete}}
          fields:
            buyer_id: {type: text, primaryKey: true}
            mail: {$ref: '#/definitions/mail', required: true, config: {lethe: {masking: hash}}}
            shop_mail: {$ref: '#/definitions/mail', pii: false}
            paid: {type: decimal, precision: 9, scale: 2}
            home:
              type: object
              fields:
                town: {type: text}
                lines: {type: array, items: {type: text, tags: [PII]}}
      definitions:
        mail: {type: text, pii: true}
      servicelevels:
        retention: {period: P1Y, timestampField: buyers.joined}
      """;
  private static final String DBT =
      """
      version: 2
      models:
        - name: members
          config: {alias: dim_members}
          columns:
            - {name: member_id, data_type: bigint, constraints: [{type: primary_key}]}
            - {name: email, meta: {contains_pii: true}, data_tests: [not_null, {relationships: {to: x}}]}
            - {name: phone, config: {tags: [pii]}}
            - {name: born, config: {meta: {pii: true}}}
            - {name: plan, meta: {contains_pii: false}, description: Has no PII.}
        - name: undocumented
      sources:
        - name: crm
          tables:
            - {name: buyers, columns: [{name: surname, tags: pii}]}
      """;

  @TempDir Path folder;

  private Deployment load(String others, String... own) {
    return Setups.deployment(
        folder,
        "other_contracts: " + others,
        own.length == 0 ? new String[] {Setups.contract("own", "name: a, type: string")} : own);
  }

  private static List<String> personal(Contract contract) {
    return contract.personalFields().stream().map(Field::path).toList();
  }

  @Test
  void readsDataContractSpecificationWithItsMarksAndReferences() {
    Setups.write(folder.resolve("dcs/shop.yaml"), DCS);
    Deployment deployment = load("[dcs]");
    Contract buyers = deployment.table("buyers").contract();
    assertThat(personal(buyers)).containsExactly("mail", "home.lines[]");
    assertThat(buyers.field("mail").orElseThrow().isMaskedBy(Masking.Strategy.HASH)).isTrue();
    assertThat(buyers.field("paid").orElseThrow().type()).isEqualTo(new FieldType.Decimal(9, 2));
    assertThat(
            List.of(
                buyers.version(),
                buyers.primaryKey(),
                buyers.erasure(),
                buyers.retention(),
                buyers.ageColumn()))
        .containsExactly(
            "2.0.0",
            List.of("buyer_id"),
            ErasureStrategy.DELETE,
            Optional.of("P1Y"),
            Optional.of("joined"));
    assertThat(deployment.folder(buyers).path()).isEqualTo(folder.resolve("lake/shop/buyers"));
    assertThat(buyers.unreadMarks()).isEmpty();
  }

  @Test
  void readsDbtModelsAndSources() {
    Setups.write(folder.resolve("dbt/models/schema.yml"), DBT);
    Setups.write(
        folder.resolve("dbt/dbt_project.yml"),
        "name: shop\nmodels: {shop: {+materialized: table}}");
    Deployment deployment = load("dbt");
    assertThat(deployment.tables())
        .extracting(TableScope::name)
        .containsExactly("buyers", "dim_members", "own");
    assertThat(personal(deployment.table("dim_members").contract()))
        .containsExactly("email", "phone", "born");
    assertThat(personal(deployment.table("buyers").contract())).containsExactly("surname");
  }

  @Test
  void theyLoadOnlyWhereNamedAndDisplaceNothing() {
    Setups.write(folder.resolve("contracts/schema.yml"), DBT);
    assertThat(load("[]").tables()).hasSize(1);
    Setups.write(folder.resolve("contracts/shop.yaml"), DCS);
    assertThatThrownBy(() -> load("[]")).hasMessageContaining("'other_contracts'");
    assertThat(
            personal(
                load("[contracts]", Setups.contract("buyers", "name: x, type: string, pii: true"))
                    .table("buyers")
                    .contract()))
        .containsExactly("x");
    assertThatThrownBy(() -> load("[contracts]"))
        .hasMessageContaining("buyers already has a contract");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {$ref: 'https://example.com/d#/x'}|does not fetch
          {$ref: '#/definitions/mail'}|circle
          {$ref: '#/definitions/nope'}|leads to no definition
          {type: object, fields: {a: {$ref: '#/definitions/mail'}}}|past the limit
          """)
  void refusesAReferenceThatCouldHideAMark(String definition, String words) {
    Setups.write(
        folder.resolve("shop.yaml"),
        DCS.replace("mail: {type: text, pii: true}", "mail: " + definition));
    assertThatThrownBy(() -> load("shop.yaml")).hasMessageContaining(words);
  }

  @ParameterizedTest
  @CsvSource({
    "orders-latest.yaml,orders,customer_email_address",
    "orders-latest-nested.yaml,line_items,order_id"
  })
  void readsThePublicSamples(String file, String table, String field) {
    assertThat(
            personal(load(Setups.corpus("dcs").resolve(file).toString()).table(table).contract()))
        .contains(field);
  }
}
