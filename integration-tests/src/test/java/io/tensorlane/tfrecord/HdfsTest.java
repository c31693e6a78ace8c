package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.Test;

class HdfsTest extends SparkTestBase {
  @Test
  void writesAndSplitsFilesOfSeveralBlocks() throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.set("dfs.datanode.hostname", "127.0.0.1");
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(hadoop, folder.toFile()).numDataNodes(1).build();
    try {
      String path = cluster.getURI() + "/train";
      writer(spark.range(0, 5000, 1, 1).selectExpr("id", "repeat('x', 1000) AS padding"))
          .option("dfs.blocksize", 1 << 20)
          .save(path);
      splitInto(1 << 20);

      assertThat(reader().load(path).rdd().getNumPartitions()).isEqualTo(6);
      assertThat(ids(reader().load(path)).equals(range(5000))).isTrue();
    } finally {
      cluster.shutdown();
    }
  }
}
