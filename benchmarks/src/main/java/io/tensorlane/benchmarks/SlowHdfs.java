package io.tensorlane.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.namenode.AuditLogger;

/** A real HDFS on loopback, whose NameNode can be made to answer late. */
public final class SlowHdfs implements AuditLogger {
  private static volatile int delayMillis;

  /** For the NameNode. */
  public SlowHdfs() {}

  static MiniDFSCluster start(Path folder) throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.set("dfs.datanode.hostname", "127.0.0.1");
    hadoop.set("dfs.namenode.audit.loggers", SlowHdfs.class.getName());
    hadoop.setInt("dfs.namenode.handler.count", 100);
    // With one DataNode, closing a file would often wait 400 ms.
    hadoop.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
    hadoop.setInt("dfs.client.block.write.locateFollowingBlock.retries", 14);
    return new MiniDFSCluster.Builder(hadoop, folder.toFile()).numDataNodes(1).build();
  }

  static void delayEachRequest(int millis) {
    delayMillis = millis;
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
    try {
      Thread.sleep(delayMillis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
