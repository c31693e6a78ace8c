package io.tensorlane.lance.partition;

import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.FieldKeys;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.workaround.FieldIds;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.TimestampType;

/** The columns that partition a table. Each says so in its metadata, which follows a rename. */
public record Partitioning(List<PartitionField> fields) implements Serializable {
  /** Its value is the position, the transform and the zone. Stored tables hold it. */
  public static final String KEY = "tensorlane.partition";

  /** What a user asks for. The zone counts for the periods of a timestamp. */
  public record Term(String column, PartitionField.Transform transform, ZoneId zone) {}

  /** A field without an id gets -1, which no mark has. */
  public static Partitioning of(List<Field> columns) {
    SortedMap<String, PartitionField> byPosition = new TreeMap<>();
    for (Field column : columns) {
      String[] parts = column.getMetadata().getOrDefault(KEY, "").split(" ", -1);
      DataType type = parts.length == 3 ? typeOf(column) : DataTypes.NullType;
      // Another client may have changed the column's type and kept its metadata.
      Optional.of(parts)
          .filter(any -> parts.length == 3)
          .flatMap(any -> PartitionField.Transform.parse(parts[1]))
          .filter(transform -> transform.suits(type))
          .ifPresent(
              transform ->
                  byPosition.put(
                      StringUtils.leftPad(parts[0], 9),
                      new PartitionField(
                          column.getName(),
                          FieldIds.of(column).orElse(-1),
                          type,
                          transform,
                          ZoneId.of(parts[2]))));
    }
    return new Partitioning(List.copyOf(byPosition.values()));
  }

  /** The columns, partitioned by these terms and no others. */
  public static List<Field> apply(List<Term> terms, List<Field> columns, boolean caseSensitive) {
    Map<Integer, String> marks = new HashMap<>();
    for (Term term : terms) {
      int index = Names.indexOf(Names.of(columns), term.column, caseSensitive);
      if (index < 0) {
        throw new UsageException(
            "There is no column '%s' to partition by. The columns are %s."
                .formatted(term.column, Names.of(columns)));
      }
      DataType type = typeOf(columns.get(index));
      if (!term.transform.suits(type)) {
        throw new UsageException(
            "Column '%s' is %s, and partitions by %s need %s."
                .formatted(
                    term.column,
                    type.simpleString(),
                    term.transform == PartitionField.Transform.IDENTITY ? "value" : term.transform,
                    term.transform == PartitionField.Transform.IDENTITY
                        ? "text, whole numbers, decimals, booleans, dates or timestamps"
                        : term.transform.suits(DataTypes.DateType)
                            ? "dates or timestamps"
                            : "timestamps"));
      }
      boolean zoned =
          type instanceof TimestampType && term.transform != PartitionField.Transform.IDENTITY;
      if (marks.put(
              index,
              "%s %s %s"
                  .formatted(marks.size(), term.transform, zoned ? term.zone : ZoneOffset.UTC))
          != null) {
        throw new UsageException(
            "Column '%s' is given twice to partition by.".formatted(term.column));
      }
    }
    return IntStream.range(0, columns.size())
        .mapToObj(
            i -> {
              Map<String, String> metadata = new TreeMap<>(columns.get(i).getMetadata());
              metadata.compute(KEY, (key, old) -> marks.get(i));
              return FieldKeys.renamed(columns.get(i), columns.get(i).getName(), metadata);
            })
        .toList();
  }

  /** As Spark's plans see it, in which CHAR and VARCHAR are strings. */
  public static DataType typeOf(Field column) {
    return CharVarcharUtils.replaceCharVarcharWithString(SparkSchemas.typeOf(column));
  }

  public boolean isEmpty() {
    return fields.isEmpty();
  }

  public boolean has(String column) {
    return fields.stream().anyMatch(field -> field.column().equals(column));
  }

  public List<Term> terms() {
    return fields.stream()
        .map(field -> new Term(field.column(), field.transform(), field.zone()))
        .toList();
  }

  /** Whether the terms name the same columns and transforms, in any order and any zone. */
  public boolean isGivenBy(List<Term> terms, boolean caseSensitive) {
    return terms.size() == fields.size()
        && fields.stream()
            .allMatch(
                field ->
                    terms.stream()
                        .anyMatch(
                            term ->
                                term.transform == field.transform()
                                    && Names.indexOf(
                                            List.of(field.column()), term.column, caseSensitive)
                                        == 0));
  }

  @Override
  public String toString() {
    return fields.toString();
  }
}
