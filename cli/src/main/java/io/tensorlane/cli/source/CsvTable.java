package io.tensorlane.cli.source;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.options.Option;
import io.tensorlane.format.HadoopSettings;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads CSV files as text with Spark's source, and gives each column the type that all its values
 * have.
 */
final class CsvTable {
  private final Source source;
  private final Map<String, String> options;
  private final Map<DataFile, CsvFile> surveyed = new HashMap<>();
  private final Map<String, CsvColumn> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<CsvColumn> columns = new ArrayList<>();
  private final Map<Path, Boolean> escaped = new HashMap<>();

  /** What the files have in common that one read takes. */
  private record Shape(
      Map<String, String> dialect,
      List<String> names,
      int leadingRows,
      boolean hasCrlf,
      boolean escaped,
      Optional<DataFile> alone) {}

  private CsvTable(Source source) {
    this.source = source;
    this.options = source.options();
  }

  static Dataset<Row> load(Source source) throws IOException {
    source.spark().conf().set(SQLConf.ANSI_ENABLED().key(), true);
    source.spark().conf().set("spark.sql.legacy.javaCharsets", true);
    CsvTable table = new CsvTable(source);
    table.survey();
    Column[] typed =
        source.schema().isPresent() ? table.declared(source.schema().get()) : table.inferred();
    return source.joinSplits(part -> table.read(part, typed));
  }

  private void survey() throws IOException {
    List<Spelling> unused = CsvColumn.spellings(options);
    CsvFile.SKIP_ROWS.check(options);
    Option.of(
            "encoding",
            "Use a name such as UTF-16 or windows-1252.",
            name -> Optional.of(name).filter(Charset::isSupported))
        .alias("charset")
        .check(options);
    HadoopSettings hadoop = new HadoopSettings(source.hadoop());
    Map<String, String> own = new TreeMap<>(options);
    own.keySet().removeIf(key -> key.matches("(?i)basePath|" + Part.RECURSIVE));
    List<String> uris =
        source.files().stream().map(file -> file.path().toUri().toString()).toList();
    List<CsvFile> results =
        JavaSparkContext.fromSparkContext(source.spark().sparkContext())
            .parallelize(uris, Math.max(1, Math.min(uris.size(), 1000)))
            .map(uri -> CsvFile.survey(new Path(URI.create(uri)), own, hadoop.configuration()))
            .collect();
    for (int i = 0; i < results.size(); i++) {
      DataFile file = source.files().get(i);
      if (!results.get(i).fault.isEmpty()) {
        throw new MalformedDataException(results.get(i).fault);
      }
      surveyed.put(file, results.get(i));
      if (!escaped.containsKey(file.partitionsBase())) {
        escaped.put(
            file.partitionsBase(),
            Formulas.areEscapedIn(source.path().fileSystem(), file.partitionsBase()));
      }
      for (CsvColumn column : results.get(i).columns) {
        String name = isEscaped(file) ? Formulas.restored(column.name) : column.name;
        if (!name.isEmpty() && byName.putIfAbsent(name, new CsvColumn(name)) == null) {
          columns.add(byName.get(name));
        }
        byName.computeIfPresent(name, (key, all) -> all.merge(column));
      }
    }
    if (columns.isEmpty()) {
      throw new MalformedDataException("there is no header and no row.").within(source.toString());
    } else if (results.stream()
        .map(file -> file.columns.stream().filter(column -> !column.name.isEmpty()).count())
        .anyMatch(count -> count > 0 && count < columns.size())) {
      source.note(
          "warning: the files do not all have the same columns. Those that a file lacks are null.");
    }
  }

  private Column[] inferred() {
    Set<String> texts = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    texts.addAll(Option.names("textColumns").find(options).orElse(List.of()));
    texts.forEach(name -> require(name, "textColumns"));
    columns.stream()
        .filter(column -> !texts.contains(column.name))
        .flatMap(column -> column.whyText().stream())
        .limit(5)
        .forEach(source::note);
    boolean infers = Option.flag("inferSchema").orElse(true).get(options);
    return columns.stream()
        .map(
            column ->
                (infers && !texts.contains(column.name) ? parsed(column) : text(column))
                    .as(column.name))
        .toArray(Column[]::new);
  }

  private Column[] declared(StructType schema) {
    boolean byPosition = "false".equalsIgnoreCase(options.get("header"));
    Spelling number = new Spelling(DataTypes.DoubleType, options.getOrDefault("decimal", ""));
    List<Column> typed = new ArrayList<>();
    for (StructField field : schema.fields()) {
      String name = byPosition ? "_c" + typed.size() : field.name();
      DataType type = field.dataType();
      if (!byName.containsKey(name)
          && source.files().stream()
              .flatMap(file -> file.folders().stream())
              .anyMatch(folder -> folder.startsWith(name + "="))) {
        continue;
      }
      CsvColumn column = require(name, "--schema");
      Column value = text(column);
      if (type instanceof ArrayType || type instanceof MapType || type instanceof StructType) {
        value = functions.from_json(value, type, Map.of("mode", "FAILFAST"));
      } else if (type instanceof BinaryType) {
        value = functions.to_binary(value, functions.lit("base64"));
      } else if (new Spelling(type, "").isTemporal()) {
        value = parsed(column);
      } else if (type instanceof NumericType) {
        value =
            functions
                .udf(
                    (UDF1<String, @Nullable String>)
                        text -> StringUtils.isBlank(text) ? null : number.plain(text.strip()),
                    DataTypes.StringType)
                .apply(value);
      }
      typed.add(value.cast(type).as(field.name(), field.metadata()));
    }
    return typed.toArray(Column[]::new);
  }

  private Column parsed(CsvColumn column) {
    return column
        .spelling(options)
        .map(
            spelling ->
                functions
                    .udf((UDF1<String, @Nullable Object>) spelling::parse, spelling.type)
                    .apply(text(column)))
        .orElse(text(column));
  }

  /** Under a name that no partition has. */
  private Column text(CsvColumn column) {
    return functions.col(textName(columns.indexOf(column)));
  }

  private CsvColumn require(String name, String flag) {
    return Optional.ofNullable(byName.get(name))
        .orElseThrow(
            () ->
                new UsageException(
                    "%s names '%s', but the columns are %s."
                        .formatted(
                            flag, name, columns.stream().map(column -> column.name).toList())));
  }

  private Dataset<Row> read(Part part, Column[] typed) {
    Map<Shape, List<DataFile>> groups = new LinkedHashMap<>();
    for (DataFile file : part.files()) {
      CsvFile own = requireNonNull(surveyed.get(file));
      List<String> names =
          own.columns.stream()
              .map(column -> isEscaped(file) ? Formulas.restored(column.name) : column.name)
              .toList();
      groups
          .computeIfAbsent(
              new Shape(
                  own.dialect,
                  names,
                  own.leadingRows,
                  own.hasCrlf,
                  isEscaped(file),
                  Optional.of(file).filter(any -> own.leadingRows > 1)),
              any -> new ArrayList<>())
          .add(file);
    }
    Dataset<Row> texts =
        groups.entrySet().stream()
            .map(group -> texts(part, group.getKey(), group.getValue()))
            .reduce((one, other) -> one.unionByName(other, true))
            .orElseThrow();
    return texts.select(
        Stream.concat(
                Stream.of(typed),
                Stream.of(texts.columns()).skip(columns.size()).map(Columns::named))
            .toArray(Column[]::new));
  }

  /** All columns of the table, and then those of partitions. */
  private Dataset<Row> texts(Part part, Shape shape, List<DataFile> files) {
    Map<String, String> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    own.putAll(shape.dialect);
    own.putAll(part.options());
    own.putAll(Map.of("header", String.valueOf(shape.leadingRows == 1), "enforceSchema", "true"));
    own.keySet().removeIf(key -> key.matches("(?i)(date|timestamp)Format"));
    StructType stored =
        new StructType(
            IntStream.range(0, Math.max(1, shape.names.size()))
                .mapToObj(i -> DataTypes.createStructField(textName(i), DataTypes.StringType, true))
                .toArray(StructField[]::new));
    Dataset<Row> rows =
        source
            .spark()
            .withActive(
                () ->
                    source
                        .spark()
                        .read()
                        .options(own)
                        .schema(stored)
                        .csv(
                            files.stream()
                                .map(file -> file.path().toString())
                                .toArray(String[]::new)));
    if (shape.leadingRows > 1) {
      // One file that cannot be split is one partition.
      rows = rows.where(functions.monotonically_increasing_id().geq(shape.leadingRows));
    }
    Map<CsvColumn, Column> present = new HashMap<>();
    for (int i = 0; i < shape.names.size(); i++) {
      Column cell = functions.col(textName(i));
      // The parser leaves the CR of a CRLF.
      if (shape.hasCrlf || (i == shape.names.size() - 1 && !shape.escaped)) {
        cell = functions.regexp_replace(cell, shape.hasCrlf ? "\\r(?=\\n|\\z)" : "\\r\\z", "");
      }
      Column value =
          functions.when(functions.not(cell.isin("", options.getOrDefault("nullValue", ""))), cell);
      present.put(byName.get(shape.names.get(i)), shape.escaped ? Formulas.restored(value) : value);
    }
    // In our own files a row without values is a row of nulls.
    Column hasValue =
        functions
            .concat_ws(
                "", Stream.of(stored.fieldNames()).map(functions::col).toArray(Column[]::new))
            .rlike("\\S");
    return (shape.escaped ? rows : rows.where(hasValue))
        .select(
            Stream.concat(
                    IntStream.range(0, columns.size())
                        .mapToObj(
                            i ->
                                present
                                    .getOrDefault(
                                        columns.get(i),
                                        functions.lit(null).cast(DataTypes.StringType))
                                    .as(textName(i))),
                    Stream.of(rows.columns()).skip(stored.size()).map(Columns::named))
                .toArray(Column[]::new));
  }

  private boolean isEscaped(DataFile file) {
    return file.name().startsWith("part-") && escaped.getOrDefault(file.partitionsBase(), false);
  }

  private static String textName(int position) {
    return "__text" + position;
  }
}
