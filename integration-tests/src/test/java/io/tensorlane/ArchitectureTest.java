package io.tensorlane;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.tensorlane.connector.lance.maintenance.Action;
import io.tensorlane.connector.options.Option;
import io.tensorlane.lance.workaround.ScannerStandIn;
import io.tensorlane.lance.workaround.SingleCommit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lance.CommitBuilder;

/** The rules of docs/architecture.md. */
class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .importPackages("io.tensorlane");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "format | ..deserializer.. ..serializer.. ..lance.. ..connector.. io.tensorlane.api org.apache.hadoop.fs.. java.nio.file..",
        "lance | ..deserializer.. ..serializer.. ..connector.. ..catalyst.plans.. ..catalyst.catalog.. ..sql.execution.. ..sql.internal..",
        "deserializer | ..serializer.. ..lance.. io.tensorlane.connector.. io.tensorlane.api org.apache.hadoop.. java.nio.file..",
        "serializer | ..deserializer.. ..lance.. io.tensorlane.connector.. io.tensorlane.api org.apache.hadoop.. java.nio.file..",
        "connector | io.tensorlane.cli..",
        "connector.tfrecord | ..lance..",
        "connector.lance | io.tensorlane.connector.tfrecord..",
        "cli | io.tensorlane.deserializer.. io.tensorlane.serializer.."
      })
  void aPartKnowsNothingOf(String part, String packages) {
    noClasses()
        .that()
        .resideInAPackage("io.tensorlane." + part + "..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages.split(" "))
        .check(SOURCE);
  }

  @Test
  void onlyTheConnectorAndTheCommandsKnowASession() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.tensorlane.format..", "io.tensorlane.*serializer..", "io.tensorlane.lance..")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("SparkSession")
        .check(SOURCE);
  }

  @Test
  void oneModuleCallsLance() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.tensorlane.lance..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.lance..")
        .check(SOURCE);
  }

  @Test
  void theCommandsUseOnlyTheApiTheTableOfActionsAndLancesLoader() {
    noClasses()
        .that()
        .resideInAPackage("io.tensorlane.cli..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.tensorlane.connector..", "io.tensorlane.lance..")
                .and(not(belongToAnyOf(Action.class, Option.class, ScannerStandIn.class))))
        .check(SOURCE);
  }

  @Test
  void onlyTheHandleOpensATable() {
    assertThat(callersOf(org.lance.Dataset.class, "open")).containsOnly("TableHandle");
  }

  @Test
  void everyCommitGoesThroughTheLoop() {
    assertThat(callersOf(CommitBuilder.class, "execute")).containsOnly("SingleCommit");
    assertThat(callersOf(SingleCommit.class, "run")).containsOnly("CommitLoop");
    // These are given to the loop as an SdkCommit. Given fragments, createIndex commits nothing.
    assertThat(callersOf(org.lance.Dataset.class, "createIndex|optimizeIndices|dropIndex"))
        .containsOnly("CreateIndex", "ExtendIndex", "SegmentWriter");
    assertThat(
            callersOf(
                org.lance.Dataset.class,
                "commit.*|compact|delete|restore|(add|alter|drop)Columns|mergeInsert|update.*"))
        .isEmpty();
  }

  /** A workaround stands beside the code that needs it, and may use any part of its module. */
  @Test
  void internalPackagesFormNoCycle() {
    slices()
        .matching("io.tensorlane.(*).(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(resideInAPackage("..lance.workaround.."), alwaysTrue())
        .check(SOURCE);
  }

  private static Stream<String> callersOf(Class<?> owner, String methods) {
    return SOURCE.stream()
        .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
        .filter(
            call -> call.getTargetOwner().isEquivalentTo(owner) && call.getName().matches(methods))
        .map(call -> call.getOriginOwner().getSimpleName());
  }

  @Test
  void theApiShowsNoInternalType() {
    assertThat(
            SOURCE.stream()
                .filter(
                    type ->
                        type.getPackageName().equals("io.tensorlane.api")
                            && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                .map(JavaClass::getPackageName)
                .filter(name -> name.startsWith("io.tensorlane")))
        .containsOnly("io.tensorlane.api");
  }
}
