package io.tensorlane.lance.workaround;

import static io.tensorlane.lance.testing.Columns.struct;
import static io.tensorlane.lance.testing.Columns.text;
import static io.tensorlane.lance.testing.Columns.withMetadata;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.lance.operation.Overwrite;

class NullBlobsCanary extends Canary {
  @Test
  void aScanGivesZerosForANull() {
    Field blob = struct("b", Field.nullable("data", ArrowType.LargeBinary.INSTANCE), text("uri"));
    Rows rows =
        Rows.of(
            withMetadata(blob, "ARROW:extension:name", "lance.blob.v2"),
            2,
            i -> i == 0 ? Map.of("data", "x") : null);
    Table table = table("t");
    table.commit(
        table.committer().storageFormat("v2_2"),
        0,
        Overwrite.builder().schema(rows.schema()).fragments(table.write(rows, 2, "2.2")).build());

    fault(() -> assertThat(table.scan()).hasSize(2).doesNotContainNull());
  }
}
