package io.tensorlane.connector.tfrecord;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.HadoopSettings;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.DatasetInfo;
import io.tensorlane.format.tfrecord.ExportSchema;
import io.tensorlane.format.tfrecord.Frame;
import io.tensorlane.format.tfrecord.RecordType;
import io.tensorlane.format.tfrecord.TfdsDescription;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a TensorFlow Datasets folder. A shard's name holds the number of all, so the shards are
 * staged in a hidden folder, and named when the job is complete.
 */
final class TfdsExport {
  private static final Logger LOG = LoggerFactory.getLogger(TfdsExport.class);

  private final SparkSession session;
  private final TfdsOptions options;
  private final SaveMode mode;
  private final Configuration hadoop;
  private final FileSystem files;
  private final Path folder;
  private final String jobId = UUID.randomUUID().toString();
  private final Path staging;

  /** By their staged name, the name of each file that goes into the folder, in order. */
  private final Map<String, String> staged = new LinkedHashMap<>();

  TfdsExport(SparkSession session, InsertIntoHadoopFsRelationCommand write, TfdsOptions options)
      throws IOException {
    this.session = session;
    this.options = options;
    mode = write.mode();
    hadoop = session.sessionState().newHadoopConfWithOptions(write.options());
    files = write.outputPath().getFileSystem(hadoop);
    folder = files.makeQualified(write.outputPath());
    staging = new Path(folder, ".spark-staging-" + jobId);
  }

  void run(SparkPlan rows) throws IOException {
    boolean existed = files.exists(folder);
    if (existed && mode == SaveMode.Ignore) {
      return;
    } else if (existed && mode == SaveMode.ErrorIfExists) {
      throw new UsageException(
          "%s already exists. Set the mode to overwrite, or to append for another split."
              .formatted(folder));
    }
    ReplacedFiles replaced = new ReplacedFiles(files, folder, jobId);
    if (existed && mode == SaveMode.Overwrite) {
      replaced.add(folder);
    }
    // Refuses now what it can.
    Optional<TfdsFolder> unused = appendedTo(Set.of(options.split()));
    boolean complete = false;
    try {
      describe(write(rows));
      replaced.beginCommit(Set.of());
      complete = true;
    } finally {
      if (!complete) {
        replaced.abort();
        files.delete(staging, true);
        if (!existed && files.exists(folder) && files.listStatus(folder).length == 0) {
          files.delete(folder, false);
        }
      }
    }
    replaced.deleteOld();
    for (Map.Entry<String, String> file : staged.entrySet()) {
      SideFiles.move(
          files, new Path(staging, file.getKey()), SideFiles.in(folder, file.getValue()));
    }
    files.delete(staging, true);
    replaced.finishCommit(
        hadoop.getBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true));
    session.catalog().refreshByPath(folder.toString());
  }

  private Map<String, List<TfdsTask.Shard>> write(SparkPlan rows) throws IOException {
    files.mkdirs(staging);
    TfdsOptions shipped = options;
    HadoopSettings settings = new HadoopSettings(hadoop);
    URI target = staging.toUri();
    return rows
        .execute()
        .toJavaRDD()
        .mapPartitions(
            own ->
                new TfdsTask(shipped, new Path(target), settings.configuration())
                    .write(own)
                    .iterator())
        .collect()
        .stream()
        .collect(Collectors.groupingBy(shard -> shard.split, TreeMap::new, Collectors.toList()));
  }

  /**
   * Names the shards, and stages the side files. dataset_info.json comes last, as it completes the
   * dataset.
   */
  private void describe(Map<String, List<TfdsTask.Shard>> splits) throws IOException {
    Optional<TfdsFolder> earlier = appendedTo(splits.keySet());
    DatasetInfo info = earlier.map(TfdsFolder::info).orElseGet(this::newInfo);
    Optional<Map<String, Long>> lengths =
        earlier.isEmpty()
            ? Optional.of(new HashMap<>())
            : ExportSchemas.listingIn(folder, hadoop)
                .filter(listing -> listing.columns().equals(schema().columns()))
                .map(ExportSchema::files);
    Set<String> optional = new TreeSet<>();
    splits.forEach(
        (split, shards) -> {
          List<String> names =
              info.addSplit(
                  split,
                  shards.stream().map(shard -> shard.records).toList(),
                  shards.stream()
                      .mapToLong(shard -> shard.bytes - shard.records * Frame.OVERHEAD_BYTES)
                      .sum());
          for (int i = 0; i < shards.size(); i++) {
            TfdsTask.Shard shard = shards.get(i);
            String name = names.get(i);
            staged.put(shard.name, name);
            if (options.records().daliIndex()) {
              staged.put(
                  shard.name + TfRecordOutputWriter.INDEX_SUFFIX,
                  name + TfRecordOutputWriter.INDEX_SUFFIX);
            }
            lengths.ifPresent(all -> all.put(name, shard.bytes));
            optional.addAll(shard.optional);
          }
        });
    Set<String> before = earlier.map(this::optionalIn).orElse(Set.of());
    optional.addAll(before);
    TfdsDescription description = TfdsDescription.of(options.columns(), optional);
    Set<String> changed =
        TfdsDescription.differences(
            description.tensors(), TfdsDescription.of(options.columns(), before).tensors());
    if (!changed.isEmpty()) {
      LOG.warn(
          "TFDS has no nulls, so it will give these as sequences, which are empty for a null: {}",
          changed);
    }
    if (earlier.isEmpty() || !changed.isEmpty()) {
      stage(TfdsFolder.FEATURES, description.features().toPrettyString().getBytes(UTF_8));
      for (Map.Entry<String, List<String>> labels : description.labels().entrySet()) {
        stage(labels.getKey(), (String.join("\n", labels.getValue()) + "\n").getBytes(UTF_8));
      }
    }
    if (lengths.isPresent()) {
      stage(ExportSchema.LISTING, schema().listing(lengths.get()).toJson());
    }
    stage(DatasetInfo.FILE, info.json().toPrettyString().getBytes(UTF_8));
  }

  private DatasetInfo newInfo() {
    DatasetInfo info = DatasetInfo.of(options.given()).withoutSplits();
    info.json()
        .put("name", options.name())
        .put("version", options.version())
        .put("fileFormat", "tfrecord");
    return info;
  }

  private ExportSchema schema() {
    return ExportSchema.of(options.columns(), RecordType.EXAMPLE);
  }

  private void stage(String name, byte[] content) throws IOException {
    String own = "side-" + staged.size();
    SideFiles.write(new Path(staging, own), content, hadoop);
    staged.put(own, name);
  }

  /** The dataset that gains these splits, if there is one. Throws if it cannot. */
  private Optional<TfdsFolder> appendedTo(Set<String> splits) throws IOException {
    if (mode != SaveMode.Append
        || !files.exists(folder)
        || files.listStatus(folder, path -> !path.getName().matches("(?s)[._].*")).length == 0) {
      return Optional.empty();
    }
    TfdsFolder earlier =
        TfdsFolder.read(folder, hadoop)
            .filter(found -> found.info().json().has("name"))
            .orElseThrow(
                () ->
                    new UsageException(
                        "%s is not a TFDS folder, so no split can be appended to it."
                            .formatted(folder)));
    for (DatasetInfo.Shard shard : earlier.shards().values()) {
      if (splits.contains(shard.split())) {
        throw new UsageException(
            "%s has the split '%s' already, and an append can only add others. Overwrite it with all rows."
                .formatted(folder, shard.split()));
      }
    }
    TfdsDescription own = TfdsDescription.of(options.columns(), optionalIn(earlier));
    Set<String> different =
        TfdsDescription.differences(
            own.tensors(), TfdsDescription.tensors(earlier.columns().orElse(List.of())));
    own.labels()
        .forEach(
            (file, names) -> {
              if (!names.equals(earlier.labels(file, hadoop))) {
                different.add(file);
              }
            });
    if (!different.isEmpty()) {
      throw new UsageException(
          "The features of %s are not those of these rows. They differ in %s."
              .formatted(folder, different));
    }
    return Optional.of(earlier);
  }

  /** The columns that an earlier write may have met a null in. */
  private Set<String> optionalIn(TfdsFolder earlier) {
    return TfdsDescription.differences(
        TfdsDescription.of(options.columns(), Set.of()).tensors(),
        TfdsDescription.tensors(earlier.columns().orElse(List.of())));
  }
}
