package io.tensorlane.connector.tfrecord;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileScan;

/** The files and folders that a query will read, in any file format. */
final class SourcePaths {
  private SourcePaths() {}

  static Stream<Path> of(LogicalPlan optimized) {
    return Stream.concat(
            Stream.of(optimized), ScalaCollections.toList(optimized.subqueriesAll()).stream())
        .flatMap(plan -> ScalaCollections.toList(plan.collectLeaves()).stream())
        .flatMap(SourcePaths::ofLeaf);
  }

  private static Stream<Path> ofLeaf(LogicalPlan leaf) {
    if (leaf instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof FileScan scan) {
      return roots(scan.fileIndex());
    } else if (leaf instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files) {
      return roots(files.location());
    } else if (leaf instanceof InMemoryRelation cache
        && !cache.cacheBuilder().isCachedColumnBuffersLoaded()) {
      return ofPhysical(cache.cachedPlan());
    }
    return Stream.empty();
  }

  private static Stream<Path> ofPhysical(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return ofPhysical(adaptive.inputPlan());
    } else if (plan instanceof BatchScanExec batch && batch.scan() instanceof FileScan scan) {
      return roots(scan.fileIndex());
    } else if (plan instanceof FileSourceScanExec scan) {
      return roots(scan.relation().location());
    }
    return ScalaCollections.toList(plan.children()).stream().flatMap(SourcePaths::ofPhysical);
  }

  private static Stream<Path> roots(FileIndex files) {
    return ScalaCollections.toList(files.rootPaths()).stream();
  }
}
