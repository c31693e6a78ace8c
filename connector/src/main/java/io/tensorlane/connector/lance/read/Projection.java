package io.tensorlane.connector.lance.read;

import static java.util.Objects.requireNonNull;

import io.tensorlane.deserializer.arrow.ArrowBatch;
import io.tensorlane.deserializer.arrow.ArrowColumns;
import io.tensorlane.deserializer.arrow.BlobColumn;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.FieldPath;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The columns that Spark wants.
 *
 * @param sources for each column, the one of the scan that it comes from
 * @param fields what the scan must read for them
 * @param blobs those that come from blobs. One that is wanted as an integer gives their lengths.
 */
public record Projection(
    StructType columns, List<FieldPath> sources, List<FieldPath> fields, Set<String> blobs)
    implements Serializable {
  private static final int BLOB_BYTES = 64 << 10;

  /** Throws a {@link UsageException} if a column cannot be read. */
  public static Projection of(StructType columns, List<Field> table) {
    List<String> names = Names.of(table);
    List<FieldPath> sources = new ArrayList<>();
    List<FieldPath> fields = new ArrayList<>();
    Set<String> blobs = new HashSet<>();
    for (StructField column : columns.fields()) {
      Optional<RowMetadata> metadata =
          RowMetadata.named(column.name()).filter(any -> !names.contains(column.name()));
      int index = metadata.isPresent() ? -1 : Names.indexOf(names, column.name(), false);
      FieldPath source =
          metadata
              .map(RowMetadata::source)
              .orElse(FieldPath.of(index < 0 ? column.name() : names.get(index)));
      sources.add(source);
      if (index < 0) {
        fields.add(source);
      } else if (FieldKeys.isBlob(table.get(index))) {
        blobs.add(column.name());
        fields.addAll(List.of(source, FieldPath.ROW_ID, FieldPath.ROW_ADDRESS));
      } else {
        ArrowColumns.of(table.get(index), column);
        fields.addAll(partsOf(table.get(index), column.dataType(), source));
      }
    }
    return new Projection(columns, List.copyOf(sources), List.copyOf(fields), Set.copyOf(blobs));
  }

  /** A stored column, and the rows' addresses. */
  static Projection addressed(String column, List<Field> table) {
    DataType type = SparkSchemas.typeOf(table.get(Names.of(table).indexOf(column)));
    return of(new StructType().add(column, type), table).with(RowMetadata._rowaddr, table);
  }

  /** The fields that a type keeps of a stored one, which is at that path. */
  private static List<FieldPath> partsOf(Field stored, DataType wanted, FieldPath path) {
    List<Field> children = stored.getChildren();
    if (!FieldKeys.hasSeparateFields(stored)) {
      return List.of(path);
    } else if (wanted instanceof ArrayType array) {
      return partsOf(children.get(0), array.elementType(), path);
    } else if (wanted instanceof StructType struct && !struct.isEmpty()) {
      List<String> names = Names.of(children);
      List<FieldPath> parts = new ArrayList<>();
      for (StructField field : struct.fields()) {
        Field child = children.get(Names.indexOf(names, field.name(), false));
        parts.addAll(partsOf(child, field.dataType(), path.child(child.getName())));
      }
      boolean whole = Set.copyOf(parts).containsAll(names.stream().map(path::child).toList());
      return whole ? List.of(path) : parts;
    }
    return List.of(path);
  }

  /** Binds to the fields that a scan really gives, so that no buffer is read as another type. */
  ArrowBatch bind(ScanPass pass) {
    Map<String, Integer> positions = pass.stream.positions();
    List<ArrowBatch.Source> bound = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      StructField column = columns.fields()[i];
      FieldPath source = sources.get(i);
      int position = requireNonNull(positions.get(source.column()), source::toString);
      bound.add(
          new ArrowBatch.Source(
              column.name(),
              position,
              source.equals(FieldPath.ROW_ID) || source.equals(FieldPath.ROW_ADDRESS)
                  ? RowMetadata.valueOf(column.name()).column(pass.scores)
                  : blobs.contains(column.name())
                      ? new BlobColumn(column.dataType(), pass.blobsOf(source.column()))
                      : ArrowColumns.of(pass.stream.fields().get(position), column)));
    }
    return new ArrowBatch(bound);
  }

  /** What a row's blobs are taken to add to its stored size, since the pages do not tell. */
  double blobBytes() {
    return BLOB_BYTES
        * (double)
            blobs.stream()
                .filter(name -> !(columns.apply(name).dataType() instanceof IntegerType))
                .count();
  }

  /** With one more column at its end, unless it has that. */
  Projection with(RowMetadata more, List<Field> table) {
    return List.of(columns.fieldNames()).contains(more.name())
        ? this
        : of(columns.add(more.name(), more.dataType()), table);
  }
}
