package io.tensorlane.connector.lance.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.connector.lance.store.LocalLocation;
import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.lance.LanceTestBase;
import io.tensorlane.lance.OtherClient;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

/** A rival commits after an index's build has opened the table. */
class IndexRaceTest extends LanceTestBase {
  private DataFrameWriter<Row> rows(int shop) {
    return writer(spark.range(0, 10, 1, 1).selectExpr("id", shop + " AS shop"));
  }

  private void buildDuring(Runnable rival) {
    rows(1).save(path());
    TableLocation table = new LocalLocation(path());
    try (Dataset opened = Datasets.requireLatest(table)) {
      rival.run();
      IndexBuild.of(new IndexSpec("shop", IndexSpec.Kind.BTREE, Metric.L2, 0, 0))
          .commit(table, opened);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUpdateInPlaceMakesItStartAgain(boolean asMerge) {
    OtherClient other = new OtherClient(path());
    buildDuring(() -> other.updateInPlace(0, rows(2), asMerge));
    assertThat(other.get(Dataset::listIndexes)).containsExactly("shop_idx");
    assertThat(other.<Long>get(table -> table.countRows("shop = 2"))).isEqualTo(10);
    assertThat(
            spark
                .read()
                .format("lance")
                .option("versionAsOf", 3)
                .load(path())
                .where("shop = 2")
                .count())
        .as("the version with the first build")
        .isEqualTo(10);
  }

  @Test
  void aDroppedColumnLeavesNoIndex() {
    assertThatThrownBy(
            () ->
                buildDuring(() -> spark.sql("ALTER TABLE lance.`" + path() + "` DROP COLUMN shop")))
        .hasMessageContaining("another job changed the column");
    assertThat(new OtherClient(path()).get(Dataset::listIndexes)).isEmpty();
  }
}
