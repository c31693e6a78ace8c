package io.tensorlane.deserializer.wire;

import io.tensorlane.format.tfrecord.FeatureKind;
import io.tensorlane.format.tfrecord.RecordType;
import org.jspecify.annotations.Nullable;

/**
 * Checks all of a record, wanted features or not. Where malformed records are dropped, this makes
 * the rows of a query independent of the columns that it selects.
 */
public final class RecordValidator {
  private final Utf8 utf8 = new Utf8();
  private final FeatureValues values = new FeatureValues();
  private final FeatureSteps steps = new FeatureSteps();
  private final EntrySink features = this::checkFeature;
  private final @Nullable EntrySink featureLists;

  public RecordValidator(RecordType type) {
    featureLists = type == RecordType.SEQUENCE_EXAMPLE ? this::checkFeatureList : null;
  }

  /** Throws {@link MalformedDataException} if protobuf would refuse the record. */
  public void check(byte[] paddedBytes, int offset, int length) {
    EntryScanner.scan(paddedBytes, offset, offset + length, features, featureLists);
  }

  private void checkFeature(byte[] bytes, int keyStart, int keyEnd, int start, int end) {
    utf8.requireValidKey(bytes, keyStart, keyEnd);
    values.openEntry(bytes, start, end);
    checkNumbers();
  }

  private void checkFeatureList(byte[] bytes, int keyStart, int keyEnd, int start, int end) {
    utf8.requireValidKey(bytes, keyStart, keyEnd);
    steps.openEntry(bytes, start, end);
    for (int step = 0; step < steps.count(); step++) {
      steps.openStep(step, values);
      checkNumbers();
    }
  }

  private void checkNumbers() {
    if (values.is(FeatureKind.INT64)) {
      for (int i = 0; i < values.count(); i++) {
        values.nextLong();
      }
    }
  }
}
