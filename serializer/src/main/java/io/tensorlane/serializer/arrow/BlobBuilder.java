package io.tensorlane.serializer.arrow;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Binary values for the blobs of format 2.2, which Lance takes as structs of bytes or a URI. */
final class BlobBuilder extends MembersBuilder {

  BlobBuilder(Target target) {
    super(target, membersOf(target));
  }

  private static Members membersOf(Target target) {
    List<String> names = Names.of(target.field().getChildren());
    if (!names.equals(List.of("data", "uri"))) {
      throw new UsageException(
          "Spark cannot write to column '%s', whose blobs have the parts %s. Leave it out, or overwrite the table."
              .formatted(target.path(), names));
    }
    return new Members(
        new ColumnBuilder[] {
          new BytesBuilder(target.unnamed(0), /* text= */ false),
          new BytesBuilder(target.unnamed(1), /* text= */ true)
        },
        new int[] {0, -1});
  }

  @Override
  void appendValue(SpecializedGetters from, int ordinal) {
    members.append(new GenericInternalRow(new Object[] {from.getBinary(ordinal)}));
  }
}
