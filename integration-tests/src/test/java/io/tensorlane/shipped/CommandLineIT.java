package io.tensorlane.shipped;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("smoke")
@Tag("long")
class CommandLineIT {
  /** One Example whose feature {@code id} is 7. */
  private static final String RECORD =
      "0f000000000000006d532b090a0d0a0b0a02696412051a030a0107fc181217";

  @TempDir Path folder;

  @Test
  void showsTheSampleWithNoNoise() throws Exception {
    Jvm.Result result = tensorlane("show", "--sample", "-n", "2");

    assertThat(result.exitCode()).as(result.err()).isZero();
    assertThat(result.err().lines().filter(line -> !line.startsWith("WARNING: "))).isEmpty();
    assertThat(result.out())
        .containsPattern("embedding +array<float>")
        .contains("... (8 values)]", "... (16 bytes)");
    assertThat(result.out().lines()).hasSize(8 + 1 + 4);
    assertThat(folder.toFile().list()).allMatch(name -> name.startsWith("jvm"));
  }

  @Test
  void aPathThatExistsIsNotAPattern() throws Exception {
    Files.write(
        Files.createDirectory(folder.resolve("@my data [1]*")).resolve("shard"),
        HexFormat.of().parseHex(RECORD));

    assertThat(tensorlane("show", "@my data [1]*").out().lines()).endsWith("id", "--", "7");
  }

  @Test
  void badDataIsOneLineOnStandardError() throws Exception {
    Files.write(folder.resolve("cut"), HexFormat.of().parseHex(RECORD + "0f00"));
    Jvm.Result result = tensorlane("show", "cut");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err().lines().filter(line -> !line.startsWith("WARNING: ")))
        .singleElement()
        .asString()
        .contains("cut at byte offset 31", "truncated");
  }

  @Test
  void aWrongCommandLineExitsWithTwo() throws Exception {
    assertThat(tensorlane("show").exitCode()).isEqualTo(2);
    assertThat(tensorlane().err()).contains("Usage: tensorlane");
    assertThat(tensorlane("--version").out()).matches("tensorlane \\d+\\.\\d+\\.\\d+\\R");
  }

  @ParameterizedTest
  @CsvSource({
    "convert in out.lance, true",
    "convert in.lance/ out.parquet, true",
    "show in --from lance, true",
    "history in, true",
    "convert in out.parquet, false"
  })
  void lanceIsUnpackedWhileSparkStartsAndNothingIsLeftIfThatFails(String line, boolean unpacked)
      throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("temporary"));
    List<String> command =
        new ArrayList<>(
            List.of("-verbose:class", "-Djava.io.tmpdir=" + temporary, "io.tensorlane.cli.Main"));
    command.addAll(List.of((line + " --conf spark.master=nonsense").split(" ")));
    Jvm.Result result = Jvm.run(folder, List.of(Jvm.FULL_JAR), command);

    assertThat(result.err()).contains("error: ", "Could not parse Master URL: 'nonsense'");
    assertThat(result.out().contains(" org.lance.JniLoader ")).isEqualTo(unpacked);
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void convertsThroughSparkSubmitWithNoNoise() throws Exception {
    assertThat(submit("convert", "--sample", "my table.lance").err()).contains("Wrote 1,000 rows");
    submit("convert", "my table.lance", "out.tfrecord", "--shards", "2", "--split", "a=0.5,b=0.5");
    assertThat(submit("verify", "out.tfrecord", "--against", "my table.lance").out())
        .contains("the same 1,000 rows");
  }

  private Jvm.Result submit(String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                "local[2]",
                Jvm.FULL_JAR.toString()));
    command.addAll(List.of(arguments));
    Jvm.Result result = Jvm.run(folder, List.of(), command);
    assertThat(result.exitCode()).as(result.err()).isZero();
    assertThat(result.err()).doesNotContain(" INFO ", "panicked", "Exception");
    return result;
  }

  private Jvm.Result tensorlane(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of("io.tensorlane.cli.Main"));
    command.addAll(List.of(arguments));
    return Jvm.run(folder, List.of(Jvm.FULL_JAR), command);
  }
}
