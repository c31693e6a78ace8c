package io.tensorlane.lance.write;

import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.TableVersion;
import io.tensorlane.lance.datafile.FileMessages.RowVersions;
import io.tensorlane.lance.jni.SdkBatches;
import io.tensorlane.lance.snapshot.SharedVersions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.FragmentMetadata;
import org.lance.fragment.RowIdMeta;
import org.lance.fragment.VersionMeta;
import org.lance.ipc.ScanOptions;
import org.lance.util.JsonUtils;

/** Lets rows that are written again keep their stable row ids. */
public final class RowLineage {
  private static final List<String> COLUMNS =
      List.of(FieldPath.ROW_ID.column(), "_row_created_at_version", "_row_last_updated_at_version");

  private RowLineage() {}

  /** For updated rows, with an id for each. Lance works out their versions at the commit. */
  public static WrittenFragments withIds(WrittenFragments written, long[] ids) {
    return with(written, List.of(ids));
  }

  /** For a compaction, which has written the live rows of these fragments in their order. */
  public static WrittenFragments movedFrom(
      TableVersion version, List<Integer> fragments, WrittenFragments written) {
    List<LongStream.Builder> values =
        Stream.generate(LongStream::builder).limit(COLUMNS.size()).toList();
    ScanOptions rows = new ScanOptions.Builder().fragmentIds(fragments).columns(COLUMNS).build();
    try (SharedVersions.Lease lease = SharedVersions.lease(version)) {
      SdkBatches.forEach(
          lease.version,
          rows,
          "read the row ids of",
          batch -> {
            for (int i = 0; i < COLUMNS.size(); i++) {
              UInt8Vector column = (UInt8Vector) batch.getVector(COLUMNS.get(i));
              IntStream.range(0, column.getValueCount())
                  .mapToLong(column::get)
                  .forEach(values.get(i));
            }
          });
    }
    return with(written, values.stream().map(column -> column.build().toArray()).toList());
  }

  private static WrittenFragments with(WrittenFragments written, List<long[]> columns) {
    if (columns.get(0).length != written.rows()) {
      throw new IllegalStateException("The row ids do not line up with the written rows");
    }
    List<FragmentMetadata> fragments = new ArrayList<>();
    int start = 0;
    for (FragmentMetadata fragment : written.fragments()) {
      int from = start;
      int to = from + (int) fragment.getPhysicalRows();
      List<long[]> own =
          columns.stream().map(values -> Arrays.copyOfRange(values, from, to)).toList();
      fragments.add(
          new FragmentMetadata(
              fragment.getId(),
              fragment.getFiles(),
              fragment.getPhysicalRows(),
              null,
              RowIdMeta.fromRowIds(own.get(0)),
              own.size() > 1 ? versions(own.get(1)) : null,
              own.size() > 1 ? versions(own.get(2)) : null));
      start = to;
    }
    return new WrittenFragments(fragments);
  }

  /** The SDK takes the bytes of Lance's message, as JSON. */
  private static VersionMeta versions(long[] byRow) {
    RowVersions.Builder runs = RowVersions.newBuilder();
    int start = 0;
    for (int end = 1; end <= byRow.length; end++) {
      if (end == byRow.length || byRow[end] != byRow[start]) {
        runs.addRunsBuilder()
            .setVersion(byRow[start])
            .getRowsBuilder()
            .getRangeBuilder()
            .setStart(start)
            .setEnd(end);
        start = end;
      }
    }
    byte[] bytes = runs.build().toByteArray();
    return new VersionMeta(
        JsonUtils.toJson(
            Map.of(
                "inline",
                IntStream.range(0, bytes.length)
                    .map(i -> Byte.toUnsignedInt(bytes[i]))
                    .toArray())));
  }
}
