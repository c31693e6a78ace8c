package io.tensorlane.deserializer.inference;

import io.tensorlane.deserializer.wire.EntryIndex;
import io.tensorlane.deserializer.wire.FeatureSteps;
import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.deserializer.wire.KeySieve;
import io.tensorlane.deserializer.wire.RecordIndex;
import io.tensorlane.format.DataException;
import io.tensorlane.format.tfrecord.RecordType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Adds records to a {@link DataSummary}, on one thread. */
public final class RecordSurveyor {
  private final DataSummary summary = new DataSummary();
  private final Slots features = new Slots(summary::feature);
  private final Slots featureLists = new Slots(summary::featureList);
  private final FeatureValues values = new FeatureValues();
  private final FeatureSteps steps = new FeatureSteps();
  private final RecordIndex record;
  private final BytesAs bytesAs;
  private String currentFile = "";

  /** Gives every name a slot as it comes. */
  private static final class Slots implements ToIntFunction<String> {
    private final Function<String, FeatureSummary> newSummary;
    private final Map<String, Integer> slotByName = new HashMap<>();
    private final List<FeatureSummary> summaries = new ArrayList<>();

    Slots(Function<String, FeatureSummary> newSummary) {
      this.newSummary = newSummary;
    }

    @Override
    public int applyAsInt(String name) {
      return slotByName.computeIfAbsent(
          name,
          unused -> {
            summaries.add(newSummary.apply(name));
            return summaries.size() - 1;
          });
    }
  }

  public RecordSurveyor(RecordType type, BytesAs bytesAs) {
    this.record = new RecordIndex(type, KeySieve.passingAll(), features, featureLists);
    this.bytesAs = bytesAs;
  }

  public DataSummary summary() {
    return summary;
  }

  /** Adds one record. Its file and offset serve only to say where a clash was seen. */
  public void survey(byte[] bytes, int offset, int length, String file, long fileOffset) {
    record.load(bytes, offset, length);
    if (!file.equals(currentFile)) {
      currentFile = file;
      summary.addFileWithRecords(file);
    }
    surveyFeatures(fileOffset);
    surveyFeatureLists(fileOffset);
  }

  private void surveyFeatures(long fileOffset) {
    EntryIndex index = record.features();
    for (int i = 0; i < index.foundCount(); i++) {
      int slot = index.foundSlot(i);
      FeatureSummary feature = features.summaries.get(slot);
      if (feature.learnsNothingFrom(record.bytes(), index.start(slot), index.end(slot))) {
        continue;
      }
      try {
        values.openEntry(record.bytes(), index.start(slot), index.end(slot));
      } catch (DataException e) {
        throw e.inFeature(feature.name());
      }
      feature.observe(values, bytesAs, currentFile, fileOffset);
    }
  }

  private void surveyFeatureLists(long fileOffset) {
    EntryIndex index = record.featureLists();
    for (int i = 0; i < index.foundCount(); i++) {
      int slot = index.foundSlot(i);
      FeatureSummary list = featureLists.summaries.get(slot);
      try {
        steps.openEntry(record.bytes(), index.start(slot), index.end(slot));
        for (int step = 0; step < steps.count(); step++) {
          steps.openStep(step, values);
          list.observe(values, bytesAs, currentFile, fileOffset);
        }
      } catch (DataException e) {
        throw e.inFeature(list.name());
      }
    }
  }
}
