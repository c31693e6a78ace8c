package io.tensorlane.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.connector.interop.ScalaCollections;
import java.util.List;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class PreviewTest {
  @Test
  void abbreviatesLongValuesAndGivesTheirSize() {
    assertThat(Preview.cell(new byte[] {-1, -40})).isEqualTo("0xffd8");
    assertThat(Preview.cell(new byte[1000])).isEqualTo("0x000000000000... (1000 bytes)");
    assertThat(Preview.cell(ScalaCollections.toSeq(List.of(1, 2, 3)))).isEqualTo("[1, 2, 3]");
    assertThat(Preview.cell(ScalaCollections.toSeq(List.of(1, 2, 3, 4))))
        .isEqualTo("[1, 2, 3, ... (4 values)]");
    assertThat(Preview.cell("😀".repeat(33))).isEqualTo("😀".repeat(32) + "...");
  }

  @Test
  void alignsColumnsAndEscapesControlCharacters() {
    String table =
        Preview.rows(
            StructType.fromDDL("text string, n int"),
            List.of(RowFactory.create("\033[2J\n", 1), RowFactory.create(null, 22)));

    assertThat(table.lines())
        .containsExactly(
            "text         n", "-----------  --", "\\x1b[2J\\x0a  1", "NULL         22");
  }
}
