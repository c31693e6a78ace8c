package io.tensorlane.lance.scan;

import static io.tensorlane.lance.testing.Columns.binary;
import static io.tensorlane.lance.testing.Columns.int64;
import static io.tensorlane.lance.testing.Columns.vector;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.index.Metric;
import io.tensorlane.lance.snapshot.FragmentSize;
import io.tensorlane.lance.snapshot.Snapshot;
import io.tensorlane.lance.storage.LocalLocation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class TaskPlannerTest {
  private static final TableVersion VERSION =
      new TableVersion(new TableHandle(new LocalLocation("/never/opened")), 1, Instant.EPOCH);
  private static final Schema SCHEMA =
      new Schema(List.of(int64("id"), vector("emb", 20), binary("image")));
  private static final ScanSpec IDS = ScanSpec.of(VERSION, List.of(FieldPath.of("id")));
  private static final TaskPlanner PLANNER = new TaskPlanner(8_000, 0, 1);

  /** Fragments of so many rows, each of which takes 800 bytes. */
  private static Snapshot table(long... rows) {
    return new Snapshot(
        VERSION,
        SCHEMA,
        LongStream.of(rows).sum(),
        Optional.of(
            IntStream.range(0, rows.length)
                .mapToObj(id -> new FragmentSize(id, rows[id], rows[id], rows[id] * 800))
                .toList()));
  }

  private static List<RowSelection> plan(TaskPlanner planner, Snapshot table, ScanSpec scan) {
    return planner.plan(table, scan);
  }

  private static RowSelection fragments(Integer... ids) {
    return new RowSelection.Fragments(List.of(ids));
  }

  @Test
  void smallFragmentsShareATaskAndALargeOneIsSlicedInOrder() {
    assertThat(plan(PLANNER, table(400, 400, 400, 1500, 10), IDS))
        .containsExactly(
            fragments(0, 1),
            fragments(2),
            new RowSelection.Slice(3, 1500, 1500, 0, 2),
            new RowSelection.Slice(3, 1500, 1500, 1, 2),
            fragments(4));
  }

  @Test
  void onlyTheColumnsThatAreReadCountThoseOfTheFilterIncluded() {
    assertThat(plan(PLANNER, table(1000), IDS)).hasSize(1);
    assertThat(plan(PLANNER, table(1000), ScanSpec.of(VERSION, List.of(FieldPath.of("emb")))))
        .hasSize(10);
    assertThat(
            plan(
                PLANNER,
                table(1000),
                IDS.withFilter(new Filter("emb IS NULL", Set.of("emb"), false))))
        .hasSize(11);
  }

  @Test
  void aSmallTableStillFillsEachCoreUnlessOpeningCostsMore() {
    assertThat(plan(new TaskPlanner(8_000, 0, 4), table(100), IDS)).hasSize(4);
    assertThat(plan(new TaskPlanner(8_000, 4_000, 4), table(100), IDS)).hasSize(1);
  }

  @Test
  void noSliceIsLessThanARow() {
    assertThat(plan(new TaskPlanner(1, 0, 1), table(3), IDS)).hasSize(3);
  }

  @Test
  void anIndexedSearchHasATaskForEachGroupOfSegmentsAndSpreadsTheOtherRows() {
    Query.Probing index =
        new Query.Probing(
            List.of(
                RoaringBitmap.bitmapOf(0, 1), RoaringBitmap.bitmapOf(2), RoaringBitmap.bitmapOf(3)),
            1,
            1,
            0,
            false,
            false);
    Query search = new Query.Nearest("emb", List.of(), 5, Metric.L2, 0, index);
    assertThat(
            plan(
                new TaskPlanner(8_000, 0, 2),
                table(100, 100, 100, 100, 200),
                IDS.withQuery(search)))
        .containsExactly(
            fragments(0, 1),
            fragments(2, 3),
            new RowSelection.Slice(4, 200, 200, 0, 2),
            new RowSelection.Slice(4, 200, 200, 1, 2));
  }

  @Test
  void aTableWithoutAListOfFragmentsIsOneTask() {
    assertThat(plan(PLANNER, new Snapshot(VERSION, SCHEMA, 1 << 20, Optional.empty()), IDS))
        .containsExactly(new RowSelection.WholeTable());
  }
}
