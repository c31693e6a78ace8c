package io.tensorlane.lance.workaround;

import static io.tensorlane.lance.testing.Columns.int64;
import static io.tensorlane.lance.testing.Columns.struct;
import static io.tensorlane.lance.testing.Columns.text;
import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.lance.ipc.ScanOptions;

class StructGuardCanary extends Canary {
  private Table table;

  /** Lance reads the narrow field with the id, and fetches the wide one later. */
  @BeforeEach
  void createWithThreeNullStructs() {
    List<Field> columns = List.of(struct("s", int64("narrow"), text("wide")), int64("id"));
    table =
        create(
            "t",
            Rows.of(columns, 6, i -> asList(i < 3 ? null : Map.of("narrow", 1, "wide", "a"), i)));
    assertThat(table.scan(new ScanOptions.Builder().limit(3))).containsExactly(null, null, null);
  }

  @Test
  void aFilterTurnsNullStructsIntoEmptyOnes() {
    assertThat(table.where("id < 3 AND arrow_typeof(s) <> ''")).containsExactly(null, null, null);
    fault(() -> assertThat(table.where("id < 3")).hasSize(3).doesNotContainNull());
  }
}
