package io.tensorlane.connector.interop;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.internal.io.FileNameSpec;
import scala.Option;

/** {@link FileCommitProtocol} in Java's types. */
@SuppressWarnings("MissingOverride")
public abstract class JavaCommitProtocol extends FileCommitProtocol implements Serializable {
  private static final long serialVersionUID = 1L;

  protected JavaCommitProtocol() {}

  protected abstract void commit(JobContext job, List<TaskCommitMessage> tasks) throws IOException;

  public final void commitJob(JobContext job, scala.collection.Seq<TaskCommitMessage> tasks) {
    try {
      commit(job, ScalaCollections.toList(tasks));
    } catch (IOException e) {
      throw Unchecked.raise(e);
    }
  }

  public final void commitJob(
      JobContext job, scala.collection.immutable.Seq<TaskCommitMessage> tasks) {
    commitJob(job, (scala.collection.Seq<TaskCommitMessage>) tasks);
  }

  @SuppressWarnings("deprecation") // Abstract until Spark 4.1.
  public final String newTaskTempFile(
      TaskAttemptContext task, Option<String> folder, String suffix) {
    return newTaskTempFile(task, folder, new FileNameSpec("", suffix));
  }

  @SuppressWarnings("deprecation") // Abstract until Spark 4.1.
  public final String newTaskTempFileAbsPath(
      TaskAttemptContext task, String folder, String suffix) {
    return newTaskTempFileAbsPath(task, folder, new FileNameSpec("", suffix));
  }
}
