package io.tensorlane.connector.tfrecord;

import io.tensorlane.api.FileCheck;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.DataException;
import io.tensorlane.format.HadoopSettings;
import io.tensorlane.format.MalformedDataException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Checks every record of some files with a Spark job. */
public final class DamageSurvey {
  private DamageSurvey() {}

  public static List<FileCheck> run(
      SparkSession spark, List<String> paths, Map<String, String> given) {
    Map<String, String> strict = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    strict.putAll(given);
    strict.put(TfRecordOptions.MODE.key(), "DROPMALFORMED");
    strict.put(TfRecordOptions.VERIFY_CHECKSUMS.key(), "true");
    // Damage could mislead the search for a split's start.
    strict.put(TfRecordOptions.SPLITTABLE.key(), "false");
    ReadContext context = ReadContext.of(spark, strict);
    TfRecordTable table = TfRecordTable.of(spark, paths, strict);
    ReadOptions options = context.options();
    List<List<FileSplit>> tasks =
        new InferenceSplits(spark, ScalaCollections.toList(table.fileIndex().allFiles()))
            .everything(options)
            .tasks();
    HadoopSettings hadoop = new HadoopSettings(context.hadoop());
    List<FileDamage> checked =
        new ArrayList<>(
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(tasks, Math.max(1, tasks.size()))
                .flatMap(List::iterator)
                .map(file -> check(file, options, hadoop.configuration()))
                .collect());
    table.tfds().ifPresent(index -> compareWithInfo(index.listing(), checked));
    return checked.stream()
        .<FileCheck>map(file -> file)
        .sorted(Comparator.comparing(FileCheck::path))
        .toList();
  }

  /** A shard that was cut between two records has no other fault. */
  private static void compareWithInfo(TfdsListing listing, List<FileDamage> checked) {
    Map<String, Long> listed = new HashMap<>();
    listing
        .shards()
        .forEach((file, shard) -> listed.put(file.getPath().toString(), shard.records()));
    for (FileDamage file : checked) {
      long records = listed.getOrDefault(file.path(), -1L);
      if (file.faultCount() == 0 && records >= 0 && records != file.soundRecords()) {
        file.dropped(
            new MalformedDataException(
                    "it has %d records, but dataset_info.json says %d."
                        .formatted(file.soundRecords(), records))
                .within(file.path()));
      }
    }
    for (org.apache.hadoop.fs.Path shard : listing.missing().keySet()) {
      FileDamage absent = new FileDamage(shard.toString());
      absent.dropped(TfdsListing.absence(shard));
      checked.add(absent);
    }
  }

  private static FileDamage check(FileSplit file, ReadOptions options, Configuration hadoop)
      throws IOException {
    FileDamage damage = new FileDamage(file.path().toString());

    try (SplitRecords records = new SplitRecords(file, options, hadoop, damage)) {
      while (records.next()) {

        damage.countSoundRecord();
      }
    } catch (DataException foreignFile) {
      damage.dropped(foreignFile);
    }
    return damage;
  }
}
