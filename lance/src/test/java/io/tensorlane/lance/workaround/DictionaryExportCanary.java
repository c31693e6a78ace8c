package io.tensorlane.lance.workaround;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.lance.testing.Rows;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.lance.operation.Overwrite;

class DictionaryExportCanary extends Canary {
  @Test
  void anOperationCannotExportADictionary() {
    Field kind =
        new Field(
            "kind",
            new FieldType(
                true, new ArrowType.Int(32, true), new DictionaryEncoding(0, false, null)),
            List.of());
    Overwrite operation =
        Overwrite.builder().schema(new Schema(List.of(kind))).fragments(List.of()).build();

    fault(
        () ->
            assertThatThrownBy(() -> operation.exportSchema(Rows.ALLOCATOR))
                .isInstanceOf(NullPointerException.class));
  }
}
