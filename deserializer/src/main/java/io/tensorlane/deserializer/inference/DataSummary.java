package io.tensorlane.deserializer.inference;

import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import java.io.Serializable;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What inference has seen of some records, and the schema that follows from it. */
public final class DataSummary implements Serializable {
  private static final long serialVersionUID = 1L;

  static final int MAX_FEATURES = 100_000;

  private final HashMap<String, FeatureSummary> features = new HashMap<>();
  private final HashMap<String, FeatureSummary> featureLists = new HashMap<>();
  private String firstFile = "";

  DataSummary() {}

  public boolean hasRecords() {
    return !firstFile.isEmpty();
  }

  /** Adds the other summary to this one. */
  public DataSummary merge(DataSummary other) {
    other.features.values().forEach(summary -> feature(summary.name()).merge(summary));
    other.featureLists.values().forEach(summary -> featureList(summary.name()).merge(summary));
    if (other.hasRecords()) {
      addFileWithRecords(other.firstFile);
    }
    return this;
  }

  /** One column for each feature and feature list, sorted by name. */
  public StructType schema(NameMatching matching, BytesAs bytesAs, boolean allArrays) {
    if (features.isEmpty() && featureLists.isEmpty()) {
      throw new UnfitDataException(
              "there are records, but none has a feature. If they are not Examples, read them with"
                  + " recordType=ByteArray.")
          .within(firstFile);
    }
    Map<String, StructField> columns = new HashMap<>();
    for (FeatureSummary feature : sorted(features)) {
      DataType value = feature.valueType(bytesAs);
      DataType type = allArrays || feature.isList() ? DataTypes.createArrayType(value) : value;
      addColumn(columns, matching, feature.name(), type);
    }
    Set<String> context = Set.copyOf(columns.keySet());
    for (FeatureSummary list : sorted(featureLists)) {
      String suffix = context.contains(matching.fold(list.name())) ? RecordLayout.LIST_SUFFIX : "";
      DataType step = DataTypes.createArrayType(list.valueType(bytesAs));
      addColumn(columns, matching, list.name() + suffix, DataTypes.createArrayType(step));
    }
    return new StructType(
        columns.values().stream()
            .sorted(Comparator.comparing(StructField::name))
            .toArray(StructField[]::new));
  }

  FeatureSummary feature(String name) {
    return summary(features, name);
  }

  FeatureSummary featureList(String name) {
    return summary(featureLists, name);
  }

  void addFileWithRecords(String file) {
    if (!hasRecords() || file.compareTo(firstFile) < 0) {
      firstFile = file;
    }
  }

  private FeatureSummary summary(Map<String, FeatureSummary> summaries, String name) {
    FeatureSummary summary = summaries.computeIfAbsent(name, FeatureSummary::new);
    if (features.size() + featureLists.size() > MAX_FEATURES) {
      throw new UnfitDataException(
          "the data has more than 100,000 distinct features, too many to infer. Give a schema with"
              + " the ones that you need.");
    }
    return summary;
  }

  private static Collection<FeatureSummary> sorted(Map<String, FeatureSummary> summaries) {
    return new TreeMap<>(summaries).values();
  }

  private static void addColumn(
      Map<String, StructField> columns, NameMatching matching, String name, DataType type) {
    StructField earlier =
        columns.put(matching.fold(name), DataTypes.createStructField(name, type, true));
    if (earlier != null && earlier.name().equals(name)) {
      throw new UnfitDataException(
          "two features would both be the column '%s'. Give a schema with the one that you need."
              .formatted(name));
    } else if (earlier != null) {
      throw NameMatching.twoSpellings(earlier.name(), name);
    }
  }
}
