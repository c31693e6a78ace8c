package io.tensorlane.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LanceTypesTest extends LanceTestBase {
  private void assertRoundTrips(Dataset<Row> rows) {
    // Spark 3.5 lets no interval through save().
    assertThatCode(() -> rows.writeTo(name()).createOrReplace()).doesNotThrowAnyException();
    for (boolean columnar : List.of(true, false)) {
      Dataset<Row> table = reader().option("columnar", columnar).load(path());
      assertThat(table.schema()).isEqualTo(rows.schema().asNullable());
      assertSameRows(table, rows);
    }
  }

  static Stream<String> values() {
    Stream<String> common =
        Stream.of(
            "INTERVAL '1-2' YEAR TO MONTH",
            "INTERVAL 3 MONTH",
            "INTERVAL '1 02:03:04.5' DAY TO SECOND",
            "INTERVAL 5 HOUR",
            "null");
    return SPARK_3
        ? common
        : Stream.concat(
            common, Stream.of("parse_json('{\"a\": [1, \"b\"]}')", "'Text' COLLATE UTF8_LCASE"));
  }

  @ParameterizedTest
  @MethodSource("values")
  void typesThatArrowLacksRoundTripAtAnyDepth(String value) {
    assertRoundTrips(
        spark.sql(
            "SELECT v, array(v, null) AS list, if(id = 2, null, named_struct('v', v, 'n', id)) AS s, map(id, v) AS m FROM (SELECT id, if(id = 1, null, %s) AS v FROM range(0, 4, 1, 1))"
                .formatted(value)));
  }

  @Test
  void aCollatedStringIsComparedBySpark() {
    assumeFalse(SPARK_3);
    append("SELECT 'Text' COLLATE UTF8_LCASE AS s");
    assertThat(load().where("s = 'tEXT'").count()).isEqualTo(1);
  }

  @Test
  void userDefinedTypesAndMetadataRoundTrip() {
    Metadata metadata = new MetadataBuilder().putString("unit", "m").putLong("rank", 3).build();
    StructType schema =
        new StructType()
            .add("v", SQLDataTypes.VectorType(), true, metadata)
            .add("list", DataTypes.createArrayType(SQLDataTypes.VectorType()));
    Object sparse = Vectors.sparse(9, new int[] {4}, new double[] {2});
    assertRoundTrips(
        spark.createDataFrame(
            List.of(
                RowFactory.create(Vectors.dense(1, 2), new Object[] {sparse, null}),
                RowFactory.create(sparse, null),
                RowFactory.create(null, new Object[0])),
            schema));
  }

  @Test
  void raggedEmptyAndNullListsStayDistinct() {
    assertRoundTrips(
        spark.sql(
            "SELECT * FROM VALUES (array(array(1, 2), array(3), array(), null, array(null))),"
                + " (array()), (null), (array(array())), (array(null)) AS t(lists)"));
  }

  @Test
  void anIssueTrackersExportRoundTrips() {
    Dataset<Row> issues =
        spark.sql(
            """
            SELECT id, repeat('body ', int(id % 900)) AS body, timestamp_seconds(1700000000 + id) AS created_at, null AS active_lock_reason,
              named_struct('login', concat('u', id % 7), 'site_admin', id % 2 = 0, 'gravatar', null) AS user,
              if(id % 3 = 0, array(), array(named_struct('name', 'bug', 'default', true, 'description', string(null)))) AS labels,
              slice(array(named_struct('login', 'nobody')), 1, 0) AS assignees,
              if(id % 20 > 0, null, named_struct('due_on', timestamp(null), 'closed_by', null, 'tags', array('v1'), 'creator', named_struct('id', id))) AS milestone
            FROM range(3000)
            """);
    assertRoundTrips(issues);
    assertSameRows(load().where("id IN (1, 2, 3)"), issues.where("id IN (1, 2, 3)"));
  }

  @Test
  void timestampsAreStoredInUtcWhateverTheSessionsZone() {
    spark.conf().set("spark.sql.session.timeZone", "+08:00");
    append("SELECT timestamp '2026-01-01 08:00:00' AS t");
    try (org.lance.Dataset table = sdk()) {
      assertThat(table.getSchema().toString()).contains("Timestamp(MICROSECOND, UTC)");
    }
    assertThat(load().where("t = timestamp '2026-01-01 00:00:00Z'").count()).isEqualTo(1);
  }
}
