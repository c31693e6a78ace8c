package io.tensorlane.connector.lance.read;

import io.tensorlane.deserializer.arrow.ArrowColumn;
import io.tensorlane.deserializer.arrow.ArrowColumns;
import io.tensorlane.lance.FieldPath;
import io.tensorlane.lance.scan.Hits;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The metadata columns, which a query gets only by naming them. */
public enum RowMetadata implements MetadataColumn {
  _rowid(
      DataTypes.LongType, "The row's id, which is its address unless the table has stable row ids"),
  _rowaddr(
      DataTypes.LongType,
      "The fragment's id in the high 32 bits, and the row's offset in it in the low 32"),
  _fragid(DataTypes.IntegerType, "The id of the row's fragment"),
  _score(
      DataTypes.FloatType, "How well the row meets the query's lance_match, by BM25, or else null"),
  _distance(DataTypes.FloatType, "How far the row is from the vector of a search");

  @SuppressWarnings("ImmutableEnumChecker") // Spark's types are immutable.
  private final DataType type;

  private final String comment;

  RowMetadata(DataType type, String comment) {
    this.type = type;
    this.comment = comment;
  }

  public static Optional<RowMetadata> named(String name) {
    return Arrays.stream(values()).filter(column -> column.name().equals(name)).findAny();
  }

  /** Only a vector search has a distance, and it gives that as a plain column. */
  public static MetadataColumn[] ofTable() {
    return new MetadataColumn[] {_rowid, _rowaddr, _fragid, _score};
  }

  /** Works it out from its source. */
  ArrowColumn column(Hits scores) {
    if (this == _score && scores.size() == 0) {
      return ArrowColumns.nulls(type);
    }
    return ArrowColumns.derived(
        type,
        switch (this) {
          case _rowid, _rowaddr -> value -> value;
          case _fragid -> Hits::fragmentOf;
          case _score, _distance -> address -> Float.floatToRawIntBits(scores.scoreOf(address));
        });
  }

  FieldPath source() {
    return this == _rowid ? FieldPath.ROW_ID : FieldPath.ROW_ADDRESS;
  }

  @Override
  public DataType dataType() {
    return type;
  }

  @Override
  public boolean isNullable() {
    return this == _score;
  }

  @Override
  public String comment() {
    return comment;
  }
}
