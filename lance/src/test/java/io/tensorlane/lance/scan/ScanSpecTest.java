package io.tensorlane.lance.scan;

import static io.tensorlane.lance.testing.Columns.int64;
import static io.tensorlane.lance.testing.Columns.struct;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.index.IndexType;

class ScanSpecTest {
  @TempDir Path folder;
  private TableVersion version;

  @BeforeEach
  void write() {
    Rows rows =
        Rows.of(
            List.of(int64("id"), struct("a b", int64("x"), int64("y"))),
            10,
            id -> List.of(id, Map.of("x", 10 * id, "y", -id)));
    version =
        new Table(folder.toString())
            .overwrite(rows)
            .run(dataset -> dataset.delete("id = 1"))
            .handle()
            .latest()
            .version();
  }

  private ScanSpec ids() {
    return ScanSpec.of(version, List.of(FieldPath.of("id")));
  }

  /** The values of the first field. */
  private static List<Object> read(ScanSpec spec, RowSelection rows) {
    List<Object> values = new ArrayList<>();
    try (TaskScan task = new TaskScan(spec.version(), rows);
        BatchStream batches = task.read(spec, 4)) {
      for (OptionalLong next = batches.next(); next.isPresent(); next = batches.next()) {
        try (VectorSchemaRoot batch =
            VectorSchemaRoot.create(new Schema(batches.fields()), Rows.ALLOCATOR)) {
          Data.importIntoVectorSchemaRoot(
              Rows.ALLOCATOR, ArrowArray.wrap(next.getAsLong()), batch, null);
          for (int row = 0; row < batch.getRowCount(); row++) {
            values.add(
                batch
                    .getVector(batches.positions().get(spec.fields().get(0).column()))
                    .getObject(row));
          }
        }
      }
    }
    return values;
  }

  private static List<Object> readInSlices(ScanSpec spec, int count) {
    return IntStream.range(0, count)
        .mapToObj(index -> read(spec, new RowSelection.Slice(0, 10, 9, index, count)))
        .flatMap(List::stream)
        .toList();
  }

  @Test
  void aFieldInsideAStructComesWithoutTheOthers() {
    ScanSpec spec = ScanSpec.of(version, List.of(FieldPath.of("a b", "x"), FieldPath.of("id")));

    assertThat(read(spec.withLimit(3), new RowSelection.Fragments(List.of(0))))
        .containsExactly(Map.of("x", 0L), Map.of("x", 20L), Map.of("x", 30L));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 9})
  void slicesHoldEachRowOnceWithOrWithoutAFilter(int count) {
    assertThat(readInSlices(ids(), count)).containsExactly(0L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
    assertThat(readInSlices(ids().withFilter(new Filter("id % 3 < 2", Set.of("id"), false)), count))
        .containsExactly(0L, 3L, 4L, 6L, 7L, 9L);
  }

  @Test
  void anIndexKeepsTheRightEndOfARange() {
    version = new Table(folder.toString()).index("id", IndexType.BTREE).handle().latest().version();
    ScanSpec spec =
        ids().withFilter(new Filter("id < 5 AND id >= 3", Set.of("id"), false)).withIndexes();
    assertThat(spec.filter().usesIndexes()).isTrue();
    assertThat(read(spec, new RowSelection.WholeTable())).containsExactly(3L, 4L);
  }
}
