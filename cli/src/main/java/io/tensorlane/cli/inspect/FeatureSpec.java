package io.tensorlane.cli.inspect;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.source.Columns;
import io.tensorlane.cli.source.SafeNames;
import io.tensorlane.cli.source.Source;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.FeatureKind;
import io.tensorlane.format.tfrecord.Layout;
import io.tensorlane.format.tfrecord.NameMatching;
import io.tensorlane.format.tfrecord.RecordLayout;
import io.tensorlane.format.tfrecord.Tensor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Works out how TensorFlow can parse some TFRecord files, or the export of other data. */
public final class FeatureSpec {
  private FeatureSpec() {}

  /** Python source. */
  public static String of(Source source, Consumer<String> warnings) throws IOException {
    if (source.holdsRawRecords()) {
      throw new UsageException("ByteArray records have no features. Leave out recordType.");
    }
    boolean asStored = source.format() == DataFormat.TFRECORD && source.schema().isEmpty();
    // Only as arrays can an empty list be told from an absent feature, as TensorFlow does.
    Dataset<Row> loaded =
        (asStored ? source.withoutPartitionColumns().withOption("inferArrays", "true") : source)
            .withoutSplits()
            .load();
    Dataset<Row> rows = Columns.relabel(loaded, SafeNames.original(loaded.schema()));
    RecordLayout layout = new RecordLayout(rows.schema(), NameMatching.of(true));
    List<Column> values = new ArrayList<>();
    addMembers(layout.root(), rows.schema(), Columns::named, values);
    List<ColumnStatistics> statistics =
        ColumnStatistics.of(rows.select(values.toArray(Column[]::new)));

    SpecCode code = new SpecCode();
    List<Layout.Leaf> features = layout.root().leaves();
    Set<String> names = features.stream().map(Layout.Leaf::name).collect(Collectors.toSet());
    for (int i = 0; i < features.size(); i++) {
      Layout.Leaf feature = features.get(i);
      String ragged =
          feature
              .name()
              .replaceFirst("(%s|%s\\d+)$".formatted(Tensor.FLAT_VALUES, Tensor.ROW_LENGTHS), "");
      if (!names.contains(ragged)
          && names.containsAll(
              List.of(ragged + Tensor.FLAT_VALUES, ragged + Tensor.ROW_LENGTHS + 0))) {
        if (feature.name().endsWith(Tensor.FLAT_VALUES)) {
          code.addFeature(
              ragged,
              SpecCode.nested(
                  feature.type().kind(),
                  feature.name(),
                  Stream.iterate(0, level -> level + 1)
                      .map(level -> ragged + Tensor.ROW_LENGTHS + level)
                      .takeWhile(names::contains)
                      .toList()));
        }
      } else if (asStored && feature.type().sparkType() instanceof DoubleType) {
        warnings.accept(
            "warning: '%s' is left out. It holds integers in some records and floats in others, which TensorFlow cannot parse. Converting the data stores it as floats."
                .formatted(feature.name()));
      } else if (feature instanceof Layout.Steps) {
        code.addFeatureList(
            layout.featureListName(feature),
            ofFeatureList(feature.type().kind(), statistics.get(i)));
      } else {
        code.addFeature(feature.name(), ofFeature(feature, statistics.get(i), asStored));
      }
    }
    return code.toString();
  }

  private static String ofFeature(Layout.Leaf feature, ColumnStatistics seen, boolean asStored) {
    FeatureKind kind = feature.type().kind();
    boolean mayBeAbsent = seen.present < seen.rows;
    if (feature instanceof Layout.Scalar
        || (asStored && seen.lengths.isFixed() && seen.lengths.least == 1)) {
      return SpecCode.scalar(kind, mayBeAbsent);
    }
    return seen.lengths.isFixed()
        ? SpecCode.fixedList(kind, seen.lengths.least, mayBeAbsent)
        : SpecCode.ragged(kind);
  }

  private static String ofFeatureList(FeatureKind kind, ColumnStatistics seen) {
    // TensorFlow would pad a batch's shorter lists with zeros.
    boolean rectangular =
        seen.present == seen.rows && seen.lengths.isFixed() && seen.innerLengths.isFixed();
    return rectangular ? SpecCode.fixedSteps(kind, seen.innerLengths.least) : SpecCode.ragged(kind);
  }

  /**
   * Adds one column for each feature, in the order of the layout's leaves. A null one says nothing
   * of lengths.
   */
  private static void addMembers(
      Layout.Struct struct, StructType type, Function<String, Column> member, List<Column> values) {
    for (int i = 0; i < type.size(); i++) {
      StructField field = type.fields()[i];
      Layout layout = struct.fields().get(i);
      Column column = member.apply(field.name());
      if (layout instanceof Layout.Struct inner
          && field.dataType() instanceof StructType innerType) {
        addMembers(inner, innerType, column::getField, values);
      } else if (layout instanceof Layout.Leaf
          && !(field.dataType() instanceof UserDefinedType<?>)) {
        values.add(column);
      } else {
        layout.leaves().forEach(leaf -> values.add(functions.lit(null)));
      }
    }
  }
}
