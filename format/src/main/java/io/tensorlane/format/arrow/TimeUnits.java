package io.tensorlane.format.arrow;

import org.apache.arrow.vector.types.pojo.ArrowType;

/** Arrow's units of time against Spark's microseconds. */
public final class TimeUnits {
  public static final long MILLIS_PER_DAY = 86_400_000L;
  public static final long NANOS_PER_MICRO = 1_000L;

  private TimeUnits() {}

  /** The length of one tick of a timestamp or duration type. */
  public static long nanosPerTick(ArrowType type) {
    var unit =
        type instanceof ArrowType.Timestamp timestamp
            ? timestamp.getUnit()
            : ((ArrowType.Duration) type).getUnit();
    return switch (unit) {
      case SECOND -> 1_000_000_000L;
      case MILLISECOND -> 1_000_000L;
      case MICROSECOND -> NANOS_PER_MICRO;
      case NANOSECOND -> 1L;
    };
  }
}
