package io.tensorlane.support;

import io.tensorlane.lance.storage.bridge.OpenFiles;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.namenode.AuditLogger;

/** One real HDFS on loopback for all tests, and the requests that its NameNode has answered. */
public final class Hdfs implements AuditLogger {
  /** Such as {@code open}, {@code getfileinfo} or {@code listStatus}. */
  public record Request(String command, String path) {}

  private static final Queue<Request> REQUESTS = new ConcurrentLinkedQueue<>();
  private static final Queue<Hold> HOLDS = new ConcurrentLinkedQueue<>();
  private static MiniDFSCluster cluster;

  /**
   * Keeps the NameNode from answering some requests, which it has carried out, until it is closed.
   */
  public static final class Hold implements AutoCloseable {
    private final String command;
    private final String pathPattern;
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private volatile boolean reached;

    /** The path of a rename is its target. */
    public Hold(String command, String pathPattern) {
      this.command = command;
      this.pathPattern = pathPattern;
      HOLDS.add(this);
    }

    public boolean isReached() {
      return reached;
    }

    @Override
    public void close() {
      HOLDS.remove(this);
      closed.complete(true);
    }
  }

  public static synchronized DistributedFileSystem files() throws IOException {
    if (cluster == null) {
      Configuration hadoop = new Configuration();
      hadoop.set("dfs.datanode.hostname", "127.0.0.1");
      hadoop.set("dfs.namenode.audit.loggers", Hdfs.class.getName());
      cluster =
          new MiniDFSCluster.Builder(hadoop, new File("hdfs").getAbsoluteFile())
              .numDataNodes(1)
              .build();
    }
    return cluster.getFileSystem();
  }

  /** A new, empty folder. */
  public static Path folder() throws IOException {
    Path folder = files().makeQualified(new Path("/" + UUID.randomUUID()));
    files().mkdirs(folder);
    return folder;
  }

  public static synchronized void restartDataNode() throws IOException {
    cluster.restartDataNode(0, /* keepPort= */ true);
    cluster.waitActive();
    cluster.triggerBlockReports();
  }

  public static List<Request> requestsDuring(Callable<?> work) throws Exception {
    REQUESTS.clear();
    work.call();
    return List.copyOf(REQUESTS);
  }

  /** How often the bridge may have opened one file: once, unless the machine is slow. */
  public static int mostOpeningsSince(long startNanos) {
    return 1 + (int) ((System.nanoTime() - startNanos) / OpenFiles.LIFETIME.toNanos());
  }

  @Override
  public void initialize(Configuration hadoop) {}

  @Override
  public void logAuditEvent(
      boolean succeeded,
      String user,
      InetAddress client,
      String command,
      String source,
      String target,
      FileStatus status) {
    REQUESTS.add(new Request(command, String.valueOf(source)));
    for (Hold hold : HOLDS) {
      if (command.equals(hold.command)
          && String.valueOf(target != null ? target : source).matches(hold.pathPattern)) {
        hold.reached = true;
        hold.closed.join();
      }
    }
  }
}
