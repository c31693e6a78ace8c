package io.tensorlane.lance.jni;

import io.tensorlane.lance.OpenVersion;
import java.util.function.Consumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * Runs a scan of the SDK's own columns, such as row ids and scores, which need none of a scan's
 * guards.
 */
public final class SdkBatches {
  private SdkBatches() {}

  /** A batch is valid during the call. A failure names the action. */
  @SuppressWarnings("try") // The scanner's close declares any exception.
  public static void forEach(
      OpenVersion version, ScanOptions options, String action, Consumer<VectorSchemaRoot> use) {
    version
        .table()
        .run(
            action,
            () -> {
              try (LanceScanner scanner = version.dataset().newScan(options);
                  ArrowReader batches = scanner.scanBatches()) {
                while (batches.loadNextBatch()) {
                  use.accept(batches.getVectorSchemaRoot());
                }
              }
            });
  }
}
