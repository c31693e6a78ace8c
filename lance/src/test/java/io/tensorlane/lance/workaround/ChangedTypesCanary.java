package io.tensorlane.lance.workaround;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tensorlane.lance.testing.Rows;
import io.tensorlane.lance.testing.Table;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.lance.CommitBuilder;
import org.lance.Transaction;
import org.lance.operation.Merge;

class ChangedTypesCanary extends Canary {
  @Test
  void aMergeCannotGiveANameAnotherTypeUnderANewId() {
    Table table = create("t", Rows.ids(0, 1));
    fault(
        () ->
            assertThatThrownBy(() -> replaceColumn(table, "id"))
                .hasMessageContaining("Expecting logical type"));
    replaceColumn(table, "other");
    assertThat(table.<String>get(dataset -> dataset.getSchema().getFields().get(0).getName()))
        .isEqualTo("other");
  }

  private static void replaceColumn(Table table, String name) {
    Schema schema =
        new Schema(FieldIds.number(List.of(Field.nullable(name, ArrowType.Utf8.INSTANCE)), 1));
    Merge merge = Merge.builder().fragments(table.fragments()).schema(schema).build();
    table.run(
        dataset -> {
          try (Transaction change = new Transaction(dataset.version(), merge)) {
            new CommitBuilder(dataset).execute(change).close();
          }
        });
  }
}
