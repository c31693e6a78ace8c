package io.tensorlane;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        "format | ..deserializer.. ..serializer.. ..connector.. io.tensorlane.api io.tensorlane.cli.. org.apache.hadoop.. java.nio.file..",
        "deserializer | ..serializer.. io.tensorlane.connector.. io.tensorlane.api org.apache.hadoop.. java.nio.file..",
        "serializer | ..deserializer.. io.tensorlane.connector.. io.tensorlane.api org.apache.hadoop.. java.nio.file..",
        "connector | io.tensorlane.cli..",
        "connector.tfrecord | io.tensorlane.connector.lance..",
        "connector.lance | io.tensorlane.connector.tfrecord..",
        "cli | io.tensorlane.connector.. io.tensorlane.deserializer.. io.tensorlane.serializer.."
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
  void theCodecsKnowNoSession() {
    noClasses()
        .that()
        .resideInAnyPackage("io.tensorlane.format..", "io.tensorlane.*serializer..")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("SparkSession")
        .check(SOURCE);
  }

  @Test
  void onePackageCallsLance() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.tensorlane.connector.lance.sdk")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.lance..")
        .check(SOURCE);
  }

  @Test
  void internalPackagesFormNoCycle() {
    slices().matching("io.tensorlane.(*).(**)").should().beFreeOfCycles().check(SOURCE);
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
