package dev.lethe.stack;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.lethe.delta.spark.SparkJobs;
import dev.lethe.delta.spark.Variants;
import org.junit.jupiter.api.Test;

/** The enforcer holds the arrows between modules. These are the rules that it cannot see. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.lethe");

  private static final DescribedPredicate<JavaClass> FORWARD =
      DescribedPredicate.describe(
          "a deprecated forward",
          type ->
              type.isAnnotatedWith(Deprecated.class)
                  || type.getEnclosingClass()
                      .filter(outer -> outer.isAnnotatedWith(Deprecated.class))
                      .isPresent());

  private static final JavaClasses CURRENT = CLASSES.that(DescribedPredicate.not(FORWARD));

  @Test
  void onlyLakeSparkAndTheAnalystsFunctionUseSpark() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.lethe.rewrite", "dev.lethe.spark")
        .and()
        .doNotHaveFullyQualifiedName(SparkJobs.class.getName())
        .and()
        .doNotHaveFullyQualifiedName(Variants.class.getName())
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark..")
        .check(CLASSES);
  }

  @Test
  void packagesHaveNoCycles() {
    SlicesRuleDefinition.slices()
        .matching("dev.lethe.(*)..")
        .should()
        .beFreeOfCycles()
        .check(CURRENT);
    SlicesRuleDefinition.slices()
        .matching("dev.lethe.eraser.internal.(*)")
        .should()
        .beFreeOfCycles()
        .check(CURRENT);
  }

  @Test
  void eraserFlowKnowsTargetsAndNotDelta() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..eraser.internal.flow", "..eraser.internal.targets", "..eraser.internal.term")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.delta..",
            "dev.lethe.lake..",
            "dev.lethe.rewrite..",
            "dev.lethe.store..",
            "..eraser.internal.delta")
        .check(CURRENT);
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
            "org.apache.kafka..",
            "dev.lethe.topics..",
            "dev.lethe.store..",
            "dev.lethe.lake..")
        .orShould()
        .dependOnClassesThat()
        .haveSimpleName("Ledger")
        .check(CURRENT);
  }

  // Sink keeps its released constructor, which takes a forward.
  @Test
  void onlyForwardsUseForwards() {
    noClasses()
        .that()
        .doNotHaveSimpleName("Sink")
        .should()
        .dependOnClassesThat(FORWARD.and(JavaClass.Predicates.resideInAPackage("dev.lethe..")))
        .check(CURRENT);
  }
}
