package io.tensorlane.tfrecord;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No value of one record ever shows in the row of another. */
class RowIsolationTest extends SparkTestBase {
  private static final String SCHEMA = "id bigint, a string, b float, c array<bigint>, d binary";

  /** Four shapes of record in turn. Each value follows from the id, so a leak cannot pass. */
  private Dataset<Row> records(int count) {
    return spark
        .range(0, count, 1, 3)
        .selectExpr(
            "id",
            "IF(id % 4 = 0, repeat(string(id), int(id % 7)), NULL) AS a",
            "IF(id % 4 = 0, float(id), NULL) AS b",
            "IF(id % 4 = 1, sequence(id, id + id % 5), NULL) AS c",
            "IF(id % 4 = 2, binary(string(id)), NULL) AS d");
  }

  @ParameterizedTest
  @EnumSource
  void fourRecordsWithDifferentFeatures(Route route) {
    use(route);
    writer(records(4).coalesce(1)).mode(SaveMode.Append).save(folder.toString());

    assertThat(json(load(SCHEMA)))
        .containsExactly(
            "{'id':0,'a':'','b':0.0}", "{'id':1,'c':[1,2]}", "{'id':2,'d':'Mg=='}", "{'id':3}");
  }

  @ParameterizedTest
  @EnumSource
  void acrossBuffersFilesAndSplits(Route route) {
    use(route);
    writer(records(60_000)).mode(SaveMode.Append).save(folder.toString());
    spark.conf().set("spark.sql.files.openCostInBytes", 0);

    for (long splitBytes : new long[] {100_000, 1 << 30}) {
      splitInto(splitBytes);
      assertThat(
              load(SCHEMA)
                  .coalesce(1)
                  .sort("id")
                  .collectAsList()
                  .equals(records(60_000).collectAsList()))
          .isTrue();
    }
  }

  /** Spark's copy of a row would reuse one buffer. */
  @Test
  void theFileFormatHandsItsOwnRowsToSpark() {
    use(Route.FILE_FORMAT);
    writer(records(4).coalesce(1)).mode(SaveMode.Append).save(folder.toString());

    List<InternalRow> kept = load(SCHEMA).queryExecution().toRdd().toJavaRDD().collect();

    assertThat(kept).extracting(row -> row.getLong(0)).containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void rowsKeptFromTheScanWithoutCopyingStayWhole() throws IOException {
    Dataset<Row> written =
        records(30_000).withColumn("part", org.apache.spark.sql.functions.expr("int(id % 3)"));
    writer(written).partitionBy("part").mode(SaveMode.Append).save(folder.toString());
    Dataset<Row> query = load(SCHEMA);
    BatchScanExec scan =
        (BatchScanExec) query.queryExecution().executedPlan().collectLeaves().head();

    List<InternalRow> kept = new ArrayList<>();
    for (InputPartition partition : scan.batch().planInputPartitions()) {
      try (PartitionReader<InternalRow> reader = scan.readerFactory().createReader(partition)) {
        while (reader.next()) {
          kept.add(reader.get());
        }
      }
    }

    kept.sort(Comparator.comparingLong(row -> row.getLong(0)));
    List<Object> rows =
        kept.stream()
            .map(CatalystTypeConverters.createToScalaConverter(query.schema())::apply)
            .toList();
    assertThat(rows.equals(written.collectAsList())).isTrue();
  }
}
