package io.tensorlane.connector.lance.options;

import io.tensorlane.connector.lance.sdk.VersionChoice;
import io.tensorlane.connector.options.Options;
import io.tensorlane.format.UsageException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.unsafe.types.UTF8String;

/** Parses the ways to ask for a version. */
public final class TimeTravel {
  private static final String NUMBER = "-?\\d{1,18}";

  private TimeTravel() {}

  public static VersionChoice of(SparkSession spark, Options options) {
    String versionKey = LanceOptions.given(options, LanceOptions.VERSION);
    List<VersionChoice> choices = new ArrayList<>();
    options.text(versionKey).ifPresent(version -> choices.add(numbered(versionKey, version)));
    options.text(LanceOptions.TAG).ifPresent(tag -> choices.add(new VersionChoice.Tagged(tag)));
    options.text(LanceOptions.TIMESTAMP).ifPresent(time -> choices.add(asOf(spark, time)));
    if (choices.size() > 1) {
      throw new UsageException(
          "Give only one of the options %s, %s and %s."
              .formatted(versionKey, LanceOptions.TIMESTAMP, LanceOptions.TAG));
    }
    return choices.isEmpty() ? new VersionChoice.Latest() : choices.get(0);
  }

  /** What follows {@code VERSION AS OF}. */
  public static VersionChoice numberOrTag(String version) {
    return version.matches(NUMBER)
        ? new VersionChoice.Numbered(Long.parseLong(version))
        : new VersionChoice.Tagged(version);
  }

  public static VersionChoice asOf(long epochMicros) {
    return new VersionChoice.AsOf(Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS));
  }

  private static VersionChoice numbered(String key, String version) {
    if (!version.matches(NUMBER)) {
      throw Options.invalid(key, version, "Use a version's number, or the option tag for a name.");
    }
    return numberOrTag(version);
  }

  private static VersionChoice asOf(SparkSession spark, String time) {
    ZoneId zone = DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone());
    scala.Option<Object> micros =
        DateTimeUtils.stringToTimestamp(UTF8String.fromString(time), zone);
    if (micros.isEmpty()) {
      throw Options.invalid(
          LanceOptions.TIMESTAMP,
          time,
          "Use a time such as 2026-01-31 12:00:00, which is in the session's zone unless it names"
              + " one.");
    }
    return asOf((Long) micros.get());
  }
}
