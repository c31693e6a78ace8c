package io.tensorlane.lance.index;

import static java.util.Objects.requireNonNull;

import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.format.arrow.TimeUnits;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.snapshot.SharedVersions;
import io.tensorlane.lance.workaround.IndexAudit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import org.lance.index.IndexType;
import org.lance.index.scalar.ZoneStats;
import org.roaringbitmap.RoaringBitmap;

/** The bounds of a column's values in the zones of each fragment that a ZONEMAP index has right. */
public record ZoneMap(Map<Integer, List<Zone>> byFragment) {
  private static final ZoneMap NONE = new ZoneMap(Map.of());

  /** A run of rows. The bounds are Spark's internal values, and null if they are not known. */
  public record Zone(
      @Nullable Object min, @Nullable Object max, boolean hasNulls, boolean hasValues) {}

  public static ZoneMap of(TableVersion version, String column) {
    return SharedVersions.cached(version, List.of(ZoneMap.class, column), open -> of(open, column));
  }

  private static ZoneMap of(OpenVersion version, String column) {
    List<TableIndex> indexes =
        TableIndex.on(version, column).stream()
            .filter(index -> index.type() == IndexType.ZONEMAP)
            .toList();
    // The SDK would not say which of several it has read.
    if (indexes.size() != 1) {
      return NONE;
    }
    TableIndex index = indexes.get(0);
    RoaringBitmap sound = index.only(IndexAudit.sound(index)).liveCoverage();
    RoaringBitmap own = index.only(IndexAudit.own(index)).liveCoverage();
    Field field = version.schema().findField(column);
    Map<Integer, List<Zone>> zones = new HashMap<>();
    version
        .table()
        .call(
            "read the zone map of",
            () -> version.dataset().getZonemapStats(version.storedName(column)))
        .stream()
        .filter(zone -> sound.contains(zone.getFragmentId()))
        .collect(Collectors.groupingBy(ZoneStats::getFragmentId))
        .forEach(
            (id, stored) -> {
              // Earlier writers lose count of rows and fragments where some rows are deleted.
              if (own.contains(id)
                  || stored.stream().mapToLong(ZoneStats::getZoneLength).sum()
                      == requireNonNull(version.fragments().get(id)).getPhysicalRows()) {
                zones.put(id, stored.stream().map(zone -> zone(zone, field)).toList());
              }
            });
    return new ZoneMap(zones);
  }

  private static Zone zone(ZoneStats stored, Field column) {
    return new Zone(
        inSpark(stored.getMin(), column),
        // To Spark NaN is the greatest value, and a zone's maximum does not always show one.
        column.getType() instanceof ArrowType.FloatingPoint
            ? null
            : inSpark(stored.getMax(), column),
        stored.getNullCount() > 0,
        stored.getNullCount() < stored.getZoneLength());
  }

  private static @Nullable Object inSpark(@Nullable Object bound, Field column) {
    DataType type = SparkSchemas.typeOf(column);
    if (bound instanceof Long number) {
      return inSpark(number, column.getType(), type);
    } else if (bound instanceof Double number && !number.isNaN()) {
      return type instanceof FloatType ? (Object) number.floatValue() : (Object) number;
    } else if (bound instanceof String text && type.equals(DataTypes.StringType)) {
      return UTF8String.fromString(text);
    }
    return bound instanceof Boolean ? bound : null;
  }

  private static @Nullable Object inSpark(long bound, ArrowType stored, DataType type) {
    if (stored instanceof ArrowType.Timestamp) {
      BigInteger micros =
          BigDecimal.valueOf(bound)
              .multiply(BigDecimal.valueOf(TimeUnits.nanosPerTick(stored)))
              .divide(BigDecimal.valueOf(TimeUnits.NANOS_PER_MICRO), RoundingMode.FLOOR)
              .toBigInteger();
      return micros.bitLength() < Long.SIZE ? micros.longValue() : null;
    } else if (stored instanceof ArrowType.Date date && date.getUnit() != DateUnit.DAY) {
      return null;
    }
    return switch (type.typeName()) {
      case "byte" -> (Object) (byte) bound;
      case "short" -> (Object) (short) bound;
      case "integer", "date" -> (Object) (int) bound;
      case "long" -> (Object) bound;
      default -> null;
    };
  }
}
