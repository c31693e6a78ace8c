package io.tensorlane.serializer.example;

import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.RecordType;
import io.tensorlane.format.tfrecord.Tags;
import io.tensorlane.serializer.framing.RecordWriter;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a row straight to the wire bytes of an Example or SequenceExample. Features stand in
 * column order, so the same rows always give the same bytes.
 */
public final class ExampleSerializer implements RecordSerializer {
  private final ReverseBuffer buffer = new ReverseBuffer();
  private final FieldWriter features;
  private final @Nullable FieldWriter featureLists;

  /**
   * Prepares to write all the columns.
   *
   * @param flatFeatureLists the flat array columns to write as feature lists of one value a step
   * @throws UsageException if this type of record cannot hold the columns
   */
  public ExampleSerializer(RecordLayout columns, RecordType type, List<String> flatFeatureLists) {
    RecordLayout layout = type == RecordType.SEQUENCE_EXAMPLE ? columns : columns.inExamples();
    FeatureListColumns listColumns = new FeatureListColumns(layout, type, flatFeatureLists);
    features = WriterBuilder.features(layout, listColumns);
    featureLists =
        type == RecordType.SEQUENCE_EXAMPLE
            ? WriterBuilder.featureLists(layout, listColumns)
            : null;
  }

  @Override
  public void write(InternalRow row, RecordWriter out) throws IOException {
    buffer.clear();
    if (featureLists != null) {
      featureLists.prepend(row, buffer);
      buffer.wrap(Tags.FEATURE_LISTS, 0);
    }
    int sizeBefore = buffer.size();
    features.prepend(row, buffer);
    buffer.wrap(Tags.FEATURES, sizeBefore);
    out.write(buffer.bytes(), buffer.start(), buffer.size());
  }
}
