package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.JavaCommitProtocol;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.ExportSchema;
import io.tensorlane.format.tfrecord.RecordType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileNameSpec;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;

/**
 * The session's own commit protocol, with two changes. It leaves the schema beside the files. And
 * what an overwrite replaces is deleted after the commit, where Spark would delete it before the
 * first task.
 */
public final class WriteProtocol extends JavaCommitProtocol {
  private static final long serialVersionUID = 1L;

  private static final String SCHEMA = "tensorlane.export.schema";

  private final String jobId;
  private final String output;

  @SuppressWarnings("serial") // Spark sends every protocol to its tasks.
  private final FileCommitProtocol chosen;

  /** In a task, the paths that its files will have. */
  private final ArrayList<String> written = new ArrayList<>();

  private transient @Nullable ReplacedFiles replaced;

  /** Spark calls this, while the user's session is the active one. */
  public WriteProtocol(String jobId, String output, boolean dynamic) {
    this.jobId = jobId;
    this.output = output;
    this.chosen =
        FileCommitProtocol.instantiate(
            SQLConf.get().fileCommitProtocolClass(), jobId, output, dynamic);
  }

  /**
   * Has the job leave its schema, if it has this protocol. Gives what its files' names must then
   * hold.
   */
  static String leaveSchema(SparkSession session, Job job, RecordType type, StructType columns) {
    job.getConfiguration().unset(SCHEMA);
    if (type == RecordType.BYTE_ARRAY
        || !session
            .sessionState()
            .conf()
            .fileCommitProtocolClass()
            .equals(WriteProtocol.class.getName())) {
      return "";
    }
    byte[] schema = ExportSchema.of(columns, type).toJson();
    // Hadoop would substitute a ${...} in the text.
    job.getConfiguration().set(SCHEMA, Base64.getEncoder().encodeToString(schema));
    return ".s" + ExportSchema.fingerprint(schema);
  }

  @Override
  public boolean deleteWithJob(FileSystem files, Path folder, boolean recursive) {
    if (replaced == null) {
      replaced = new ReplacedFiles(files, new Path(output), jobId);
    }
    try {
      replaced.add(folder);
    } catch (IOException e) {
      throw Unchecked.raise(e);
    }
    return true;
  }

  @Override
  public void setupJob(JobContext job) {
    if (replaced != null) {
      // Under version 2, each task would publish its files beside the old ones.
      job.getConfiguration().setInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 1);
    }
    chosen.setupJob(job);
  }

  @Override
  public void setupTask(TaskAttemptContext task) {
    written.clear();
    chosen.setupTask(task);
  }

  @Override
  public String newTaskTempFile(
      TaskAttemptContext task, Option<String> partition, FileNameSpec name) {
    String file = chosen.newTaskTempFile(task, partition, name);
    Path folder = partition.isDefined() ? new Path(output, partition.get()) : new Path(output);
    written.add(new Path(folder, new Path(file).getName()).toUri().getPath());
    return file;
  }

  @Override
  public String newTaskTempFileAbsPath(TaskAttemptContext task, String folder, FileNameSpec name) {
    if (task.getConfiguration()
        .get(TfRecordOptions.DALI_INDEX.key(), "")
        .strip()
        .equalsIgnoreCase("true")) {
      throw new UnfitDataException(
              "daliIndex cannot be used for a partition with a location of its own.")
          .within(folder);
    }
    return chosen.newTaskTempFileAbsPath(task, folder, name);
  }

  @Override
  public TaskCommitMessage commitTask(TaskAttemptContext task) {
    return new TaskCommitMessage(
        new Tuple2<>(chosen.commitTask(task), written.toArray(String[]::new)));
  }

  @Override
  public void abortTask(TaskAttemptContext task) {
    chosen.abortTask(task);
  }

  @Override
  public void onTaskCommit(TaskCommitMessage task) {
    chosen.onTaskCommit(parts(task)._1());
  }

  @Override
  protected void commit(JobContext job, List<TaskCommitMessage> tasks) throws IOException {
    Runnable publish =
        () ->
            chosen.commitJob(
                job, ScalaCollections.toSeq(tasks.stream().map(task -> parts(task)._1()).toList()));
    Configuration hadoop = job.getConfiguration();
    Set<String> newFiles = new HashSet<>();
    if (hadoop.get(SCHEMA) != null) {
      // First, so that no reader finds the files without it.
      newFiles.add(
          ExportSchemas.leave(
                  new Path(output), Base64.getDecoder().decode(hadoop.get(SCHEMA)), hadoop)
              .toUri()
              .getPath());
    }
    if (replaced == null) {
      publish.run();
      return;
    }
    // _SUCCESS must not appear while the old files are there.
    boolean marksSuccess =
        hadoop.getBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true);
    hadoop.setBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, false);
    tasks.forEach(task -> newFiles.addAll(List.of(parts(task)._2())));
    replaced.beginCommit(newFiles);
    publish.run();
    replaced.finishCommit(marksSuccess);
  }

  @Override
  public void abortJob(JobContext job) {
    try {
      chosen.abortJob(job);
    } finally {
      if (replaced != null) {
        replaced.abort();
      }
    }
  }

  /** The chosen protocol's message, and the task's files. */
  @SuppressWarnings("unchecked")
  private static Tuple2<TaskCommitMessage, String[]> parts(TaskCommitMessage task) {
    return (Tuple2<TaskCommitMessage, String[]>) task.obj();
  }
}
