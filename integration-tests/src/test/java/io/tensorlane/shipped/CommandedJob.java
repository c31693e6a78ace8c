package io.tensorlane.shipped;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;

/**
 * A driver that runs each line of its input on a thread of its own: a name, a command and its
 * arguments, with tabs between. It answers with the name, and {@code done} or {@code failed}.
 */
public final class CommandedJob {
  private CommandedJob() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark
          .udf()
          .register("pause", (UDF2<Long, String, Long>) CommandedJob::pause, DataTypes.LongType);
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> new Thread(() -> answer(spark, line.split("\t", -1))).start());
    }
  }

  private static void answer(SparkSession spark, String[] words) {
    SparkSession.setActiveSession(spark);
    spark.sparkContext().setJobGroup(words[0], words[1], /* interruptOnCancel= */ true);
    try {
      System.out.println(words[0] + " done " + run(spark, words));
    } catch (Exception e) {
      System.out.println(
          words[0]
              + " failed "
              + Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                  .map(cause -> cause.toString().lines().findFirst().orElse(""))
                  .toList());
    }
  }

  private static String run(SparkSession spark, String[] words) {
    switch (words[1]) {
      case "append" ->
          spark
              .sql(words[4])
              .write()
              .format(words[2])
              .option("max_rows_per_file", 500)
              .mode(SaveMode.Append)
              .save(words[3]);
      case "select" -> {
        return spark
            .read()
            .format(words[2])
            .load(words[3])
            .selectExpr(words[4])
            .first()
            .getString(0);
      }
      case "cancel" -> spark.sparkContext().cancelJobGroup(words[2]);
      default -> spark.sql(words[2]).collectAsList();
    }
    return "";
  }

  /**
   * The first task to come leaves its process id in the folder, and waits for a file named open.
   */
  private static Long pause(Long id, String folder) throws IOException, InterruptedException {
    Path gate = Path.of(folder);
    try {
      Files.createFile(gate.resolve("taken"));
    } catch (FileAlreadyExistsException later) {
      Files.writeString(gate.resolve("repeated"), "");
      return id;
    }
    Files.move(
        Files.writeString(gate.resolve("pid"), Long.toString(ProcessHandle.current().pid())),
        gate.resolve("reached"));
    while (!Files.exists(gate.resolve("open"))) {
      Thread.sleep(20);
    }
    return id;
  }
}
