package io.tensorlane.connector.lance.search;

import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.connector.lance.read.RowMetadata;
import io.tensorlane.connector.lance.read.TextFunction;
import io.tensorlane.connector.lance.search.SearchSettings.Setting;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.arrow.Names;
import io.tensorlane.format.arrow.SparkSchemas;
import io.tensorlane.lance.index.TextIndex;
import io.tensorlane.lance.scan.TextMatch;
import io.tensorlane.lance.snapshot.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Plans a full-text search of one version of a table, and one that a vector search is fused with.
 */
public final class TextQuery {
  static final String SCORE = RowMetadata._score.name();
  private static final String RELEVANCE = "_relevance_score";
  private static final int DEFAULT_RRF_K = 60;
  private static final int MAX_FUZZINESS = 2;

  /** A row that one search ranks low may still win by the other. */
  private static final int CANDIDATES_A_RESULT = 5;

  private static final Option<String> OPERATOR =
      Option.choice(Setting.OPERATOR.toString(), List.of("OR", "AND"));

  private final SparkSession spark;
  private final Snapshot table;
  private final SearchSettings settings;

  public TextQuery(SparkSession spark, Snapshot table, SearchSettings settings) {
    this.spark = spark;
    this.table = table;
    this.settings = settings;
  }

  /** A phrase if the settings have a slop, and otherwise words. */
  static Expression call(
      String name, String text, List<Expression> columns, SearchSettings settings) {
    int fuzziness = settings.whole(Setting.FUZZINESS).orElse(0);
    float boost = settings.number(Setting.BOOST).orElse(1F);
    if (fuzziness > MAX_FUZZINESS) {
      throw new UsageException("fuzziness cannot be %d. Use 0, 1 or 2.".formatted(fuzziness));
    } else if (!(boost > 0 && Float.isFinite(boost))) {
      throw new UsageException("boost cannot be %s. Use a number above 0.".formatted(boost));
    }
    TextMatch.Words words =
        new TextMatch.Words(
            settings.text(Setting.OPERATOR).map(OPERATOR::parse).orElse("OR").equals("AND"),
            fuzziness,
            settings.whole(Setting.PREFIX_LENGTH).orElse(0),
            Math.min(
                TextMatch.Words.ANY.expansions(),
                settings.whole(Setting.MAX_EXPANSIONS).orElse(Integer.MAX_VALUE)));
    Optional<TextMatch.Mode> phrase = settings.whole(Setting.SLOP).map(TextMatch.Phrase::new);
    if (phrase.isPresent() && fuzziness > 0) {
      throw new UsageException("A phrase cannot be fuzzy. Leave out slop or fuzziness.");
    }
    return TextFunction.call(name, text, phrase.orElse(words), boost, columns);
  }

  /** The best rows of the whole table, in order, with their scores. */
  public Dataset<Row> matching(String text) {
    Results results = new Results(spark, table, settings, SCORE);
    List<Column> columns = columns().stream().map(StoredColumns::column).toList();
    // With these, no cached rows can stand in for the scan.
    Dataset<Row> all =
        SparkTable.read(spark, ref -> table)
            .select(
                functions.col("*"),
                functions.col(Results.ROW_ID),
                Results.ADDRESS,
                functions.col(SCORE));
    Dataset<Row> found =
        SessionFunctions.calling(
            spark, given -> call("search", text, given, settings), columns, all::where);
    return results.best(
        settings.prefilter().map(found::where).orElse(found),
        functions.col(SCORE).desc(),
        Results.ADDRESS);
  }

  /** Fuses the ranks that the two searches give, as reciprocal rank fusion does. */
  public Dataset<Row> hybrid(List<? extends @Nullable Number> vector, String text) {
    Results results = new Results(spark, table, settings, Search.DISTANCE, SCORE, RELEVANCE);
    long wanted = (long) results.rowsToFind() * CANDIDATES_A_RESULT;
    SearchSettings each =
        settings
            .with(
                Setting.NUM_RESULTS,
                settings
                    .whole(Setting.CANDIDATES)
                    .orElse((int) Math.min(Integer.MAX_VALUE, wanted)))
            .with(Setting.OFFSET, 0)
            .with(Setting.COLUMNS, List.of())
            .with(Setting.FILTER, settings.prefilter().orElse(""))
            .with(Setting.WITH_ROW_ID, true);
    Column id = functions.col(Results.ROW_ID);
    Column none = functions.lit(null).cast(DataTypes.FloatType);
    Dataset<Row> near =
        ranked(new Search(spark, table, each).nearestTo(vector), functions.col(Search.DISTANCE))
            .withColumn(SCORE, none);
    Dataset<Row> matching =
        ranked(new TextQuery(spark, table, each).matching(text), functions.col(SCORE).desc())
            .withColumn(Search.DISTANCE, none);
    Column[] merged =
        Stream.concat(
                Stream.of(Search.DISTANCE, SCORE).map(name -> functions.max(name).as(name)),
                Stream.of(table.columns().fields())
                    .map(
                        column ->
                            functions
                                .first(StoredColumns.column(column.name()))
                                .as(column.name(), column.metadata())))
            .toArray(Column[]::new);
    return results.best(
        near.unionByName(matching)
            .groupBy(id)
            .agg(functions.sum(RELEVANCE).cast(DataTypes.FloatType).as(RELEVANCE), merged),
        functions.col(RELEVANCE).desc(),
        id);
  }

  private Dataset<Row> ranked(Dataset<Row> found, Column order) {
    // Spark warns of a window without partitions, though a search's rows are few.
    Column one = functions.col(Results.ROW_ID).multiply(0);
    Column rank =
        functions
            .row_number()
            .over(Window.partitionBy(one).orderBy(order, functions.col(Results.ROW_ID)));
    return found.withColumn(
        RELEVANCE,
        functions
            .lit(1.0)
            .divide(rank.plus((long) settings.whole(Setting.RRF_K).orElse(DEFAULT_RRF_K))));
  }

  /** By default those that have a full-text index. */
  private List<String> columns() {
    List<String> given = settings.names(Setting.SEARCH_COLUMNS);
    List<Field> columns =
        given.isEmpty()
            ? table.fields().stream()
                .filter(
                    field ->
                        isText(field)
                            && TextIndex.of(table.version(), field.getName()).segments() > 0)
                .toList()
            : given.stream().map(name -> StoredColumns.find(spark, table, name)).toList();
    if (columns.isEmpty()) {
      throw new UsageException(
          "%s has no INVERTED index, so the search needs the argument search_columns."
              .formatted(table.version()));
    }
    columns.forEach(column -> requireText(column.getName(), SparkSchemas.typeOf(column)));
    return Names.of(columns);
  }

  static void requireText(String column, DataType type) {
    if (!(type instanceof StringType)) {
      throw new UsageException(
          "Column '%s' is %s, and a full-text search needs text."
              .formatted(column, type.simpleString()));
    }
  }

  private static boolean isText(Field field) {
    return SparkSchemas.typeOf(field) instanceof StringType;
  }
}
