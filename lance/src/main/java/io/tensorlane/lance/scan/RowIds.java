package io.tensorlane.lance.scan;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.jni.SdkBatches;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.ipc.ScanOptions;

/** Turns row ids into addresses and back, in a table with stable row ids. It reads no data file. */
public final class RowIds {
  private static final int MAX_LISTED_ROWS = 16 << 10;

  /** Takes a row of a scan that reads no column. */
  public interface Visitor {
    void visit(long id, long address);
  }

  private RowIds() {}

  /** The ids of live rows, whose addresses ascend. */
  static long[] at(OpenVersion version, long[] addresses) {
    long[] ids = new long[addresses.length];
    List<Integer> fragments =
        LongStream.of(addresses).mapToObj(Hits::fragmentOf).distinct().toList();
    if (!fragments.isEmpty()) {
      scan(
          version,
          new ScanOptions.Builder().fragmentIds(fragments),
          (id, address) -> {
            int position = Arrays.binarySearch(addresses, address);
            if (position >= 0) {
              ids[position] = id;
            }
          });
    }
    return ids;
  }

  /** Visits the live rows that have these ids. */
  public static void find(OpenVersion version, long[] ids, Visitor visitor) {
    for (int from = 0; from < ids.length; from += MAX_LISTED_ROWS) {
      LongStream some = Arrays.stream(ids, from, Math.min(ids.length, from + MAX_LISTED_ROWS));
      scan(version, new ScanOptions.Builder().filter(among(some)), visitor);
    }
  }

  /** In Lance's SQL. */
  static String among(LongStream ids) {
    return ids.mapToObj(Long::toUnsignedString)
        .collect(Collectors.joining(",", FieldPath.ROW_ID + " IN (", ")"));
  }

  private static void scan(OpenVersion version, ScanOptions.Builder rows, Visitor visitor) {
    ScanOptions options = rows.columns(List.of()).withRowId(true).withRowAddress(true).build();
    SdkBatches.forEach(
        version,
        options,
        "read the row ids of",
        batch -> {
          UInt8Vector ids = (UInt8Vector) batch.getVector(FieldPath.ROW_ID.column());
          UInt8Vector addresses = (UInt8Vector) batch.getVector(FieldPath.ROW_ADDRESS.column());
          for (int row = 0; row < batch.getRowCount(); row++) {
            visitor.visit(ids.get(row), addresses.get(row));
          }
        });
  }
}
