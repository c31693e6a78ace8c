package io.tensorlane.deserializer.inference;

import io.tensorlane.deserializer.wire.FeatureValues;
import io.tensorlane.deserializer.wire.ShortScalar;
import io.tensorlane.format.DataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.tfrecord.FeatureKind;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** What has been seen of one feature or feature list. Merging gives the same in any order. */
@SuppressWarnings("EnumOrdinal") // An EnumMap for each of 100,000 features would cost too much.
final class FeatureSummary implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;

  /** By kind, the first place with a value of it. An empty list says little, so is kept apart. */
  private final @Nullable Place[] firstValues = new Place[FeatureKind.values().length];

  private final boolean[] emptyLists = new boolean[firstValues.length];
  private int mostValues;
  private boolean notUtf8;

  /** The kind in which the task last saw a value, or 0. */
  private transient int lastKindTag;

  /** Not a record, which Spark's Kryo cannot serialize. */
  private static final class Place implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String file;
    private final long offset;

    Place(String file, long offset) {
      this.file = file;
      this.offset = offset;
    }

    static @Nullable Place earlier(@Nullable Place one, @Nullable Place other) {
      if (one == null || other == null) {
        return one == null ? other : one;
      }
      int byFile = one.file.compareTo(other.file);
      return (byFile == 0 ? one.offset <= other.offset : byFile < 0) ? one : other;
    }

    @Override
    public String toString() {
      return DataException.place(file, offset);
    }
  }

  FeatureSummary(String name) {
    this.name = name;
  }

  String name() {
    return name;
  }

  /** True for the commonest entry by far: one more plain value of a known kind. */
  boolean learnsNothingFrom(byte[] bytes, int start, int end) {
    return lastKindTag != 0 && ShortScalar.isOnePlainValue(bytes, start, end, lastKindTag);
  }

  void observe(FeatureValues values, BytesAs bytesAs, String file, long offset) {
    if (values.isUnset()) {
      return;
    }
    FeatureKind kind = values.kind();
    if (values.count() == 0) {
      emptyLists[kind.ordinal()] = true;
      return;
    }
    if (firstValues[kind.ordinal()] == null) {
      firstValues[kind.ordinal()] = new Place(file, offset);
    }
    lastKindTag = kind.tag();
    mostValues = Math.max(mostValues, values.count());
    if (kind == FeatureKind.BYTES && bytesAs == BytesAs.AUTO && !notUtf8) {
      notUtf8 = !values.takeAndCheckUtf8();
    }
  }

  FeatureSummary merge(FeatureSummary other) {
    for (int kind = 0; kind < firstValues.length; kind++) {
      firstValues[kind] = Place.earlier(firstValues[kind], other.firstValues[kind]);
      emptyLists[kind] |= other.emptyLists[kind];
    }
    mostValues = Math.max(mostValues, other.mostValues);
    notUtf8 |= other.notUtf8;
    return this;
  }

  boolean isList() {
    return mostValues > 1
        || (mostValues == 0 && Arrays.stream(FeatureKind.values()).anyMatch(this::saw));
  }

  DataType valueType(BytesAs bytesAs) {
    Place bytes = firstValues[FeatureKind.BYTES.ordinal()];
    Place numbers =
        Place.earlier(
            firstValues[FeatureKind.FLOAT.ordinal()], firstValues[FeatureKind.INT64.ordinal()]);
    if (bytes != null && numbers != null) {
      throw new UnfitDataException(
              "it holds bytes in %s, but numbers in %s. Read those files apart, or give a schema without this feature."
                  .formatted(bytes, numbers))
          .inFeature(name);
    } else if (saw(FeatureKind.INT64)) {
      return saw(FeatureKind.FLOAT) ? DataTypes.DoubleType : DataTypes.LongType;
    } else if (saw(FeatureKind.FLOAT)) {
      return DataTypes.FloatType;
    }
    return notUtf8 || bytesAs == BytesAs.BINARY ? DataTypes.BinaryType : DataTypes.StringType;
  }

  private boolean saw(FeatureKind kind) {
    return mostValues > 0 ? firstValues[kind.ordinal()] != null : emptyLists[kind.ordinal()];
  }
}
