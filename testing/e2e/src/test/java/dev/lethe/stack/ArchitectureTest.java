package dev.lethe.stack;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import org.junit.jupiter.api.Test;

/** The enforcer holds the arrows between modules. These are the rules that it cannot see. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.lethe");

  @Test
  void onlySparksConnectorAndTheAnalystsFunctionUseSpark() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.lethe.delta.spark", "dev.lethe.spark")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark..")
        .check(CLASSES);
  }

  @Test
  void packagesHaveNoCyclesAtAnyDepth() {
    SlicesRuleDefinition.slices()
        .matching("dev.lethe.(**)")
        .should()
        .beFreeOfCycles()
        .check(CLASSES);
  }

  @Test
  void nothingIsKeptOnlyForOldPrograms() {
    noClasses().should().beAnnotatedWith(Deprecated.class).check(CLASSES);
  }

  @Test
  void lifecycleDoesNoInputOrOutput() {
    noClasses()
        .that()
        .haveNameMatching(".*\\.Lifecycle(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.io..",
            "java.nio..",
            "dev.lethe.storage..",
            "dev.lethe.table..",
            "dev.lethe.delta..")
        .orShould()
        .dependOnClassesThat()
        .haveSimpleName("Ledger")
        .check(CLASSES);
  }
}
