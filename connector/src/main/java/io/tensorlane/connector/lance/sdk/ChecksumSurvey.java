package io.tensorlane.connector.lance.sdk;

import io.tensorlane.connector.interop.TaskNumbers;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.format.MalformedDataException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.lance.Dataset;
import org.lance.FragmentMetadata;

/** What a Spark job found when it compared each file of a version with its checksum. */
public record ChecksumSurvey(long soundFiles, long uncheckedFiles, List<String> faults) {
  private static final int TASKS_PER_CORE = 4;
  private static final String SOUND = "sound";
  private static final String UNCHECKED = "unchecked";

  public static ChecksumSurvey run(SparkSession spark, Snapshot snapshot) {
    TableLocation table = snapshot.version().location();
    List<String> paths = new ArrayList<>();
    long inherited = 0;
    if (snapshot.fragments().isPresent()) {
      try (Dataset version = Datasets.open(snapshot.version())) {
        for (FragmentMetadata fragment : Fragments.of(table, version).values()) {
          List<String> own = TableFiles.pathsOf(fragment);
          paths.addAll(own);
          inherited +=
              fragment.getFiles().size()
                  + (fragment.getDeletionFile() == null ? 0 : 1)
                  - own.size();
        }
      }
    }
    int tasks = Math.min(paths.size(), TASKS_PER_CORE * spark.sparkContext().defaultParallelism());
    List<String> outcomes =
        TaskNumbers.upTo(spark, tasks)
            .flatMap(
                task ->
                    IntStream.iterate(task, file -> file < paths.size(), file -> file + tasks)
                        .mapToObj(file -> check(table, paths.get(file)))
                        .iterator())
            .collect();
    return new ChecksumSurvey(
        outcomes.stream().filter(SOUND::equals).count(),
        outcomes.stream().filter(UNCHECKED::equals).count() + inherited,
        outcomes.stream()
            .filter(outcome -> !outcome.equals(SOUND) && !outcome.equals(UNCHECKED))
            .sorted()
            .toList());
  }

  private static String check(TableLocation table, String path) {
    try {
      return Checksums.verify(table, path) ? SOUND : UNCHECKED;
    } catch (MalformedDataException | LanceException fault) {
      return String.valueOf(fault.getMessage());
    }
  }
}
