package io.tensorlane.connector.interop;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.function.Consumer;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * Spark's write of files, done in another way. Java cannot extend Spark's command, so the rest is
 * passed on to it.
 */
@SuppressWarnings("MissingOverride")
public final class RoutedInsert extends JavaWriteCommand {
  /** Writes the rows in Spark's place. */
  public interface Job {
    void run(SparkSession session, InsertIntoHadoopFsRelationCommand write, SparkPlan rows)
        throws IOException;
  }

  private final @Nullable Class<? extends FileCommitProtocol> protocol;
  private final @Nullable Job ownJob;

  /**
   * Spark takes the protocol from the session, which other writes share, so this one runs in a copy
   * of it.
   */
  public static RoutedInsert withProtocol(
      InsertIntoHadoopFsRelationCommand write, Class<? extends FileCommitProtocol> protocol) {
    return new RoutedInsert(write, protocol, null);
  }

  public static RoutedInsert withJob(InsertIntoHadoopFsRelationCommand write, Job job) {
    return new RoutedInsert(write, null, job);
  }

  private RoutedInsert(
      InsertIntoHadoopFsRelationCommand write,
      @Nullable Class<? extends FileCommitProtocol> protocol,
      @Nullable Job ownJob) {
    super(write);
    this.protocol = protocol;
    this.ownJob = ownJob;
  }

  @Override
  void perform(SparkSession session, SparkPlan child, Consumer<Consumer<SessionState>> job) {
    Thread thread = Thread.currentThread();
    ClassLoader loader = thread.getContextClassLoader();
    try {
      if (!Utils.classIsLoadable(getClass().getName())) {
        // The jar was added after this thread began.
        thread.setContextClassLoader(getClass().getClassLoader());
      }
      if (protocol != null) {
        String name = protocol.getName();
        job.accept(
            copy -> copy.conf().setConfString(SQLConf.FILE_COMMIT_PROTOCOL_CLASS().key(), name));
      } else {
        requireNonNull(ownJob)
            .run(session, write, child instanceof WriteFilesExec files ? files.child() : child);
      }
    } catch (IOException e) {
      throw Unchecked.raise(e);
    } finally {
      thread.setContextClassLoader(loader);
      if (write.catalogTable().isDefined()) {
        session.sessionState().catalog().refreshTable(write.catalogTable().get().identifier());
      }
    }
  }

  public String nodeName() {
    return write.nodeName();
  }

  public Map<String, SQLMetric> metrics() {
    return write.metrics();
  }

  public LogicalPlan query() {
    return write.query();
  }

  public Seq<String> outputColumnNames() {
    return write.outputColumnNames().toList();
  }

  public FileFormat fileFormat() {
    return write.fileFormat();
  }

  public Seq<Attribute> partitionColumns() {
    return write.partitionColumns().toList();
  }

  public Map<String, String> staticPartitions() {
    return write.staticPartitions();
  }

  public Option<BucketSpec> bucketSpec() {
    return write.bucketSpec();
  }

  public Map<String, String> options() {
    return write.options();
  }

  public Seq<SortOrder> requiredOrdering() {
    return write.requiredOrdering().toList();
  }

  public Seq<Attribute> output() {
    return write.output().toList();
  }

  public Seq<LogicalPlan> children() {
    return write.children().toList();
  }

  public LogicalPlan withNewChildInternal(LogicalPlan child) {
    return new RoutedInsert(write.withNewChildInternal(child), protocol, ownJob);
  }

  public LogicalPlan withNewChildrenInternal(scala.collection.IndexedSeq<LogicalPlan> children) {
    return withNewChildInternal(children.head());
  }

  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> children) {
    return withNewChildInternal(children.head());
  }

  public int productArity() {
    return write.productArity();
  }

  public Object productElement(int index) {
    return write.productElement(index);
  }

  public boolean canEqual(Object other) {
    return other instanceof RoutedInsert;
  }

  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      scala.collection.Seq<Enumeration.Value> unused) {}

  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> unused) {}
}
