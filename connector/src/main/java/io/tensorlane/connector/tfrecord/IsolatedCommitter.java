package io.tensorlane.connector.tfrecord;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitterFactory;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hadoop's file committer, with a folder of its own for each job. All jobs would otherwise share
 * {@code _temporary/0}, so that an append would publish what a killed driver had left there, and
 * delete the files of one that runs beside it.
 */
public final class IsolatedCommitter extends FileOutputCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(IsolatedCommitter.class);

  /** Object stores have committers of their own. */
  private static final Set<String> SCHEMES =
      Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs");

  /** Spark calls this. */
  public IsolatedCommitter(Path output, TaskAttemptContext context) throws IOException {
    super(output, context);
  }

  /** Leaves a committer that the user or the cluster has chosen in place. */
  static void useFor(JobContext job) {
    Configuration hadoop = job.getConfiguration();
    String classKey = SQLConf.OUTPUT_COMMITTER_CLASS().key();
    String scheme = String.valueOf(FileOutputFormat.getOutputPath(job).toUri().getScheme());
    if (SCHEMES.contains(scheme)
        && Stream.of(
                classKey,
                PathOutputCommitterFactory.COMMITTER_FACTORY_CLASS,
                PathOutputCommitterFactory.COMMITTER_FACTORY_SCHEME + "." + scheme)
            .allMatch(key -> hadoop.getTrimmed(key, "").isEmpty())) {
      if (hadoop.getClassByNameOrNull(IsolatedCommitter.class.getName()) == null) {
        // The jar was added after the session began.
        hadoop.setClassLoader(IsolatedCommitter.class.getClassLoader());
      }
      hadoop.set(classKey, IsolatedCommitter.class.getName());
      hadoop.setInt(
          MRJobConfig.APPLICATION_ATTEMPT_ID, new SecureRandom().nextInt(1, Integer.MAX_VALUE));
    }
  }

  @Override
  public void setupJob(JobContext job) throws IOException {
    Path own = getJobAttemptPath(job);
    FileSystem files = own.getFileSystem(job.getConfiguration());
    if (QuickLocalFileSystem.standsFor(files)) {
      QuickLocalFileSystem.replacing(files).mkdirs(own);
    }
    super.setupJob(job);
  }

  @Override
  public void commitJob(JobContext job) throws IOException {
    Configuration hadoop = job.getConfiguration();
    FileSystem files = getOutputPath().getFileSystem(hadoop);
    if (!QuickLocalFileSystem.standsFor(files)
        || !hadoop.getBoolean(SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true)) {
      super.commitJob(job);
      return;
    }
    hadoop.setBoolean(SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, false);
    try {
      super.commitJob(job);
    } finally {
      hadoop.setBoolean(SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, true);
    }
    QuickLocalFileSystem.replacing(files)
        .create(new Path(getOutputPath(), SUCCEEDED_FILE_NAME))
        .close();
  }

  @Override
  @SuppressWarnings("deprecation") // Both the commit and the abort still call it.
  public void cleanupJob(JobContext job) throws IOException {
    Path own = getJobAttemptPath(job);
    FileSystem files = own.getFileSystem(job.getConfiguration());
    files.delete(own, /* recursive= */ true);
    try {
      files.delete(own.getParent(), /* recursive= */ false);
    } catch (IOException notEmpty) {
      LOG.info("{} stays, for the files of another job: {}", own.getParent(), notEmpty.toString());
    }
  }
}
