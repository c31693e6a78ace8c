package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.options.Options;

/** The options that shape a scan. A batch size of 0 follows from the rows' size. */
public record ScanSettings(
    int batchRows, boolean pushDownFilters, boolean useScalarIndex, Columnar columnar) {
  public static ScanSettings parse(Options options) {
    return new ScanSettings(
        LanceOptions.batchRows(options).orElse(0),
        options.flag(LanceOptions.PUSH_DOWN_FILTERS).orElse(true),
        options.flag(LanceOptions.USE_SCALAR_INDEX).orElse(true),
        options.choice(LanceOptions.COLUMNAR, Columnar.values()).orElse(Columnar.AUTO));
  }
}
