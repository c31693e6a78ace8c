package io.tensorlane.lance.search;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.jni.SdkBatches;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.scan.RowIds;
import java.util.List;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.ipc.ScanOptions;

/**
 * Runs a search of the SDK for its row ids and scores alone. Asking it for addresses aborts the
 * process, and it would read the other columns without the guards of a scan.
 */
final class SdkSearch {
  private SdkSearch() {}

  static Hits run(OpenVersion version, ScanOptions.Builder search, String score) {
    ScanOptions options = search.columns(List.of(score)).withRowId(true).build();
    Hits.Builder found = new Hits.Builder();
    SdkBatches.forEach(
        version,
        options,
        "search",
        batch -> {
          UInt8Vector ids = (UInt8Vector) batch.getVector(FieldPath.ROW_ID.column());
          Float4Vector scores = (Float4Vector) batch.getVector(score);
          for (int row = 0; row < batch.getRowCount(); row++) {
            found.add(ids.get(row), scores.isNull(row) ? Float.NaN : scores.get(row));
          }
        });
    Hits byId = found.build();
    if (!version.dataset().hasStableRowIds()) {
      return byId;
    }
    Hits.Builder byAddress = new Hits.Builder();
    RowIds.find(
        version, byId.addresses(), (id, address) -> byAddress.add(address, byId.scoreOf(id)));
    return byAddress.build();
  }
}
