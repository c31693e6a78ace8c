package io.tensorlane.lance.search;

import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.commit.Create;
import io.tensorlane.lance.commit.CreateIndex;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.VectorModel;
import io.tensorlane.lance.storage.LocalLocation;
import io.tensorlane.lance.write.FileSpec;
import io.tensorlane.lance.write.WrittenFragments;
import java.io.File;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;

/** A temporary local table of one column, for work that the SDK only does on a table. */
final class ScratchTable implements AutoCloseable {
  static final String COLUMN = "v";

  private final LocalLocation folder = LocalLocation.temporary();
  final TableHandle table = new TableHandle(folder);

  /** Stores the values in one fragment, so that a row's id is its position. */
  void fill(FieldVector values) {
    Field given = values.getField();
    Schema schema =
        new Schema(
            List.of(new Field(COLUMN, FieldType.nullable(given.getType()), given.getChildren())));
    FileSpec files =
        new FileSpec(table, schema, FormatVersion.V2_1, Integer.MAX_VALUE, FileSpec.NO_BYTE_LIMIT);
    table.commit(new Create(files, WrittenFragments.of(files, values), /* ifAbsent= */ false));
  }

  void index(IndexSpec spec, @Nullable VectorModel model) {
    table.commit(new CreateIndex(spec.on(COLUMN), model));
  }

  @Override
  public void close() {
    FileUtil.fullyDelete(new File(folder.root()));
  }
}
