package io.tensorlane.connector.lance.read;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.format.arrow.FieldKeys;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The fields that some expressions read, and no others, as the rows to evaluate them on. */
final class KeyColumns {
  final Projection projection;
  private final BoundBatch batch;

  KeyColumns(List<? extends Expression> expressions, List<Field> table) {
    Map<String, DataType> types = new LinkedHashMap<>();
    Set<List<String>> read = new HashSet<>();
    Set<List<String>> testedForNull = new HashSet<>();
    expressions.forEach(expression -> collect(expression, types, read, testedForNull));
    // Any field of a struct tells whether that is null.
    testedForNull.removeIf(struct -> read.stream().anyMatch(path -> startsWith(path, struct)));
    read.addAll(testedForNull);
    table.stream()
        .filter(FieldKeys::isBlob)
        .map(Field::getName)
        .filter(
            name ->
                expressions.stream()
                    .allMatch(
                        key -> BlobLengths.onlyMeasures(key, column -> column.name().equals(name))))
        .forEach(name -> types.replace(name, DataTypes.IntegerType));
    StructType columns = new StructType();
    for (Map.Entry<String, DataType> column : types.entrySet()) {
      columns =
          columns.add(column.getKey(), prune(column.getValue(), List.of(column.getKey()), read));
    }
    projection = Projection.of(columns, table);
    batch = new BoundBatch(projection);
  }

  /** One of the expressions, for the rows of {@link #forEach}. */
  Expression bind(Expression expression) {
    if (expression instanceof AttributeReference column) {
      StructType columns = projection.columns();
      return new BoundReference(
          columns.fieldIndex(column.name()), columns.apply(column.name()).dataType(), true);
    } else if (expression instanceof GetStructField field && !pathOf(field).isEmpty()) {
      Expression struct = bind(field.child());
      return new GetStructField(
          struct, ((StructType) struct.dataType()).fieldIndex(nameOf(field)), field.name());
    }
    return BlobLengths.withoutMeasuring(expression.mapChildren(this::bind));
  }

  /** Visits the rows that a pass has kept of its batch, with their positions in that. */
  void forEach(ScanPass pass, ObjIntConsumer<UnsafeRow> visitor) {
    batch.forEachRow(pass, visitor);
  }

  private static void collect(
      Expression expression,
      Map<String, DataType> types,
      Set<List<String>> read,
      Set<List<String>> testedForNull) {
    boolean nullTest = expression instanceof IsNull || expression instanceof IsNotNull;
    Expression operand = nullTest ? expression.children().head() : expression;
    List<String> path = pathOf(operand);
    if (path.isEmpty()) {
      ScalaCollections.toList(expression.children())
          .forEach(child -> collect(child, types, read, testedForNull));
    } else {
      types.put(path.get(0), operand.collectLeaves().head().dataType());
      (nullTest ? testedForNull : read).add(path);
    }
  }

  /** Empty unless it is a column, or a field inside its structs. */
  private static List<String> pathOf(Expression expression) {
    if (expression instanceof GetStructField field) {
      List<String> parent = pathOf(field.child());
      return parent.isEmpty() ? parent : Selection.concat(parent, List.of(nameOf(field)));
    }
    return expression instanceof AttributeReference column ? List.of(column.name()) : List.of();
  }

  private static String nameOf(GetStructField field) {
    return field.childSchema().fields()[field.ordinal()].name();
  }

  private static DataType prune(DataType type, List<String> path, Set<List<String>> read) {
    if (read.contains(path) || !(type instanceof StructType struct)) {
      return type;
    }
    StructType kept = new StructType();
    for (StructField field : struct.fields()) {
      List<String> inner = Selection.concat(path, List.of(field.name()));
      if (read.stream().anyMatch(other -> startsWith(other, inner))) {
        kept = kept.add(field.name(), prune(field.dataType(), inner, read));
      }
    }
    return kept;
  }

  private static boolean startsWith(List<String> path, List<String> prefix) {
    return path.size() >= prefix.size() && path.subList(0, prefix.size()).equals(prefix);
  }
}
