package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.lance.sdk.ScanRequest;
import io.tensorlane.deserializer.arrow.ArrowBatch;
import io.tensorlane.deserializer.arrow.ArrowColumns;
import io.tensorlane.format.arrow.Names;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The wanted columns, and where each lies in the batches that Lance is asked for. */
final class Projection implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StructType wanted;
  private final @Nullable ArrayList<String> requested;

  /** For each wanted column, its position in a batch, or -1 for a metadata column. */
  private final int[] positions;

  private final int storedCount;

  /** Throws a {@link UsageException} if a wanted column cannot be read. */
  Projection(StructType wanted, List<Field> table) {
    this.wanted = wanted;
    List<Field> stored = storedFields(wanted, table);
    // Lance can leave a column out only by naming the others, and takes 40 ms to plan 85 names.
    boolean named =
        stored.size() < table.size() && Names.of(stored).stream().allMatch(ScanRequest::canName);
    List<Field> read = named ? stored : table;
    this.requested = named ? new ArrayList<>(Names.of(stored)) : null;
    this.storedCount = read.size();
    this.positions = new int[wanted.size()];
    List<String> names = Names.of(read);
    for (int i = 0; i < positions.length; i++) {
      StructField column = wanted.fields()[i];
      positions[i] =
          isMetadata(column.name(), table) ? -1 : Names.indexOf(names, column.name(), false);
      if (positions[i] >= 0) {
        ArrowColumns.of(read.get(positions[i]), column);
      }
    }
  }

  /** The stored columns behind the wanted ones. */
  static List<Field> storedFields(StructType wanted, List<Field> table) {
    List<String> names = Names.of(table);
    return Arrays.stream(wanted.fieldNames())
        .filter(name -> !isMetadata(name, table))
        .mapToInt(name -> Names.indexOf(names, name, false))
        .distinct()
        .mapToObj(table::get)
        .toList();
  }

  @Nullable List<String> requestedColumns() {
    return requested;
  }

  /** The number of the table's columns that Lance decodes. */
  int storedCount() {
    return storedCount;
  }

  boolean needsRowId() {
    return needs(RowMetadata._rowid);
  }

  boolean needsRowAddress() {
    return needs(RowMetadata._rowaddr) || needs(RowMetadata._fragid);
  }

  /** Binds to the fields that a scan really gives, so that no buffer is read as another type. */
  ArrowBatch bind(List<Field> fields) {
    List<ArrowBatch.Source> sources = new ArrayList<>();
    for (int i = 0; i < positions.length; i++) {
      StructField column = wanted.fields()[i];
      sources.add(
          positions[i] < 0
              ? metadata(column, fields)
              : new ArrowBatch.Source(
                  column.name(), positions[i], ArrowColumns.of(fields.get(positions[i]), column)));
    }
    return new ArrowBatch(sources);
  }

  private ArrowBatch.Source metadata(StructField column, List<Field> fields) {
    RowMetadata metadata = RowMetadata.valueOf(column.name());
    RowMetadata source = metadata == RowMetadata._fragid ? RowMetadata._rowaddr : metadata;
    int position =
        storedCount + Names.of(fields.subList(storedCount, fields.size())).indexOf(source.name());
    int shift = metadata == RowMetadata._fragid ? Integer.SIZE : 0;
    return new ArrowBatch.Source(
        column.name(), position, ArrowColumns.derived(column.dataType(), value -> value >>> shift));
  }

  private boolean needs(RowMetadata metadata) {
    return IntStream.range(0, positions.length)
        .anyMatch(i -> positions[i] < 0 && wanted.fields()[i].name().equals(metadata.name()));
  }

  private static boolean isMetadata(String name, List<Field> table) {
    return RowMetadata.named(name).isPresent() && !Names.of(table).contains(name);
  }
}
