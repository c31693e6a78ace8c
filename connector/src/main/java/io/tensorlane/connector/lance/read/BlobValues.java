package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import io.tensorlane.deserializer.arrow.ArrowColumns;
import io.tensorlane.deserializer.arrow.ArrowData;
import io.tensorlane.deserializer.arrow.BlobColumn;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.OpenVersion;
import io.tensorlane.lance.datafile.FormatVersion;
import io.tensorlane.lance.scan.Blobs;
import io.tensorlane.lance.scan.Hits;
import io.tensorlane.lance.snapshot.TableLayout;
import io.tensorlane.lance.workaround.NullBlobs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The values of a blob column in the batches of a pass. It reads those that become rows. */
final class BlobValues implements BlobColumn.Values {
  /** Spark's limit for a row, less some room for its other parts. */
  private static final long MAX_BYTES = Integer.MAX_VALUE - 1024;

  private static final int MAX_GROUP_VALUES = 1024;

  /** In format 2.2, the kind of a value that the table has only the URI of. */
  private static final int EXTERNAL = 3;

  private final ScanPass pass;
  private final Blobs blobs;
  private final NullBlobs nulls;
  private final ArrowBatch places;
  private final List<String> parts;
  private final boolean ofFormat20;
  private final Map<Integer, byte[]> group = new HashMap<>();
  private int[] lengths = new int[0];
  private long[] rowIds = new long[0];

  /** The pass reads the column, and the rows' ids and addresses. */
  BlobValues(ScanPass pass, String column) {
    this.pass = pass;
    OpenVersion version = pass.stream.version();
    blobs = new Blobs(version, column);
    nulls = new NullBlobs(version, column);
    ofFormat20 = TableLayout.formatOf(version).equals(Optional.of(FormatVersion.V2_0));
    Map<String, Integer> positions = pass.stream.positions();
    int position = requireNonNull(positions.get(column));
    // A scan gives a struct that tells where each value lies, in unsigned numbers.
    List<Field> signed =
        pass.stream.fields().get(position).getChildren().stream()
            .map(
                part ->
                    part.getType() instanceof ArrowType.Int number
                        ? Field.nullable(
                            part.getName(), new ArrowType.Int(number.getBitWidth(), true))
                        : part)
            .toList();
    parts = Names.of(signed);
    Field place = new Field(column, FieldType.nullable(ArrowType.Struct.INSTANCE), signed);
    List<ArrowBatch.Source> sources = new ArrayList<>();
    sources.add(
        new ArrowBatch.Source(
            column, position, ArrowColumns.of(place, SparkSchemas.of(List.of(place)).fields()[0])));
    for (RowMetadata id : List.of(RowMetadata._rowid, RowMetadata._rowaddr)) {
      sources.add(
          new ArrowBatch.Source(
              id.name(), requireNonNull(positions.get(id.name())), id.column(Hits.NONE)));
    }
    places = new ArrowBatch(sources);
  }

  /** Turns to the pass's batch. */
  void load(ArrowData data) {
    places.load(data);
    ColumnarBatch batch = places.asVectors();
    rowIds = batch.column(blobs.takesAddresses() ? 2 : 1).getLongs(0, batch.numRows());
    lengths = new int[batch.numRows()];
    group.clear();
    for (int row = 0; row < lengths.length; row++) {
      long length = batch.column(0).isNullAt(row) ? NULL : lengthAt(batch, row);
      if (length > MAX_BYTES || length < NULL) {
        throw new UnfitDataException(
                "a blob has %d bytes, and Spark's limit is 2 GiB".formatted(length))
            .inColumn(blobs.column());
      }
      lengths[row] = (int) length;
    }
  }

  private long lengthAt(ColumnarBatch batch, int row) {
    ColumnVector place = batch.column(0);
    long length = place.getChild(parts.indexOf("size")).getLong(row);
    long start = place.getChild(parts.indexOf("position")).getLong(row);
    if (length != 0) {
      return length;
    } else if (!parts.contains("kind")) {
      // Format 2.0 has no null struct, and marks one in this way.
      return ofFormat20 && start == 1 ? NULL : 0;
    }
    int kind = place.getChild(parts.indexOf("kind")).getByte(row);
    if (kind == EXTERNAL) {
      return blobs.lengthOf(rowIds[row]);
    }
    return kind == 0 && start == 0 && nulls.isNull(batch.column(2).getLong(row)) ? NULL : 0;
  }

  @Override
  public int length(int position) {
    return lengths[position];
  }

  @Override
  public void copy(int position, byte[] out, int start) {
    int length = lengths[position];
    pass.stream.countBytes(length);
    if (length > Blobs.GROUP_BYTES) {
      blobs.copy(rowIds[position], length, out, start);
    } else if (length > 0) {
      if (!group.containsKey(position)) {
        readGroupFrom(position);
      }
      blobs.copy(requireNonNull(group.remove(position)), length, out, start);
    }
  }

  private void readGroupFrom(int first) {
    List<Integer> positions = new ArrayList<>();
    long bytes = 0;
    for (int position : pass.positionsFrom(first).limit(MAX_GROUP_VALUES).toArray()) {
      bytes += Math.max(0, lengths[position]);
      if (lengths[position] > 0 && bytes <= Blobs.GROUP_BYTES) {
        positions.add(position);
      }
    }
    List<byte[]> values = blobs.read(positions.stream().map(position -> rowIds[position]).toList());
    IntStream.range(0, values.size()).forEach(i -> group.put(positions.get(i), values.get(i)));
  }
}
