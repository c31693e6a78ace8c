package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.JavaCommitProtocol;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.Unchecked;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileNameSpec;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;

/**
 * The session's own commit protocol, except that what an overwrite replaces is deleted after the
 * commit, where Spark would delete it before the first task.
 */
public final class OverwriteProtocol extends JavaCommitProtocol {
  private static final long serialVersionUID = 1L;

  private final String jobId;
  private final String output;

  @SuppressWarnings("serial") // Spark sends every protocol to its tasks.
  private final FileCommitProtocol chosen;

  /** In a task, the paths that its files will have. */
  private final ArrayList<String> written = new ArrayList<>();

  private transient @Nullable ReplacedFiles replaced;

  /** Spark calls this, while the user's session is the active one. */
  public OverwriteProtocol(String jobId, String output, boolean dynamic) {
    this.jobId = jobId;
    this.output = output;
    this.chosen =
        FileCommitProtocol.instantiate(
            SQLConf.get().fileCommitProtocolClass(), jobId, output, dynamic);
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
    // Under version 2, each task would publish its files beside the old ones.
    job.getConfiguration().setInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 1);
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
    if (replaced == null) {
      publish.run();
      return;
    }
    // _SUCCESS must not appear while the old files are there.
    Configuration hadoop = job.getConfiguration();
    boolean marksSuccess =
        hadoop.getBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true);
    hadoop.setBoolean(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, false);
    replaced.beginCommit(
        tasks.stream().flatMap(task -> Stream.of(parts(task)._2())).collect(Collectors.toSet()));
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
