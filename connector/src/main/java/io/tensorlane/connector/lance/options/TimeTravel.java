package io.tensorlane.connector.lance.options;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.snapshot.Ref;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;

/** Parses the ways to ask for a version. */
public final class TimeTravel {
  private TimeTravel() {}

  public static Ref of(SQLConf conf, Map<String, String> options) {
    List<Ref> refs =
        Stream.of(
                LanceOptions.VERSION.find(options),
                LanceOptions.TAG.find(options).<Ref>map(Ref.Tagged::new),
                LanceOptions.TIMESTAMP.find(options).map(time -> asOf(conf, time)))
            .flatMap(Optional::stream)
            .toList();
    if (refs.size() > 1) {
      throw new UsageException(
          "Give only one of the options %s, %s and %s."
              .formatted(
                  LanceOptions.VERSION
                      .given(options)
                      .map(Map.Entry::getKey)
                      .orElse(LanceOptions.VERSION.key()),
                  LanceOptions.TIMESTAMP,
                  LanceOptions.TAG));
    }
    return refs.isEmpty() ? Ref.LATEST : refs.get(0);
  }

  public static Ref asOf(long epochMicros) {
    return new Ref.AsOf(Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS));
  }

  public static Ref asOf(SQLConf conf, String time) {
    scala.Option<Object> micros =
        DateTimeUtils.stringToTimestamp(
            UTF8String.fromString(time), DateTimeUtils.getZoneId(conf.sessionLocalTimeZone()));
    if (micros.isEmpty()) {
      throw Option.invalid(
          LanceOptions.TIMESTAMP.key(),
          time,
          "Use a time such as 2026-01-31 12:00:00, which is in the session's zone unless it names one.");
    }
    return asOf((Long) micros.get());
  }
}
