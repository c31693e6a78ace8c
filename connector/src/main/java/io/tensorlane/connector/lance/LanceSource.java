package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.EarlyDrop;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.read.CachedNames;
import io.tensorlane.connector.lance.write.WriteMode;
import io.tensorlane.connector.lance.write.WriteRequest;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.SchemaRelationProvider;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** {@code format("lance")}. Spark makes one for any query, so making it must not load Lance. */
public final class LanceSource
    implements TableProvider,
        DataSourceRegister,
        CreatableRelationProvider,
        RelationProvider,
        SchemaRelationProvider {
  /** Spark asks for the schema and then for the table, and both must be of one version. */
  private @Nullable PathTable inferred;

  /** On PySpark 3.5 this is all that happens before Spark drops a table to replace it. */
  public LanceSource() {
    LanceExtension.addHooks();
    SaveAsTableGuard.forgetRelations();
    EarlyDrop.sourceWasMade();
  }

  static boolean isNamedBy(String provider) {
    return provider.equalsIgnoreCase("lance") || provider.equals(LanceSource.class.getName());
  }

  @Override
  public String shortName() {
    return "lance";
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    inferred = table(options.asCaseSensitiveMap(), Optional.empty());
    return inferred.schema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    if (partitioning.length > 0) {
      throw NewTable.partitioned();
    } else if (Caller.SESSION_CATALOG.isAsking()) {
      SaveAsTableGuard.check();
      return CachedNames.refreshOlderThan(new SessionTable(prepared(), options, schema));
    } else if (Caller.STREAM_WRITER.isAsking()) {
      // As in save(), the columns of a new table are nullable.
      return new NewTable(
          new WriteRequest(
              Locations.of(prepared(), options), schema.asNullable(), WriteMode.APPEND, Map.of()));
    }
    PathTable loaded = inferred;
    inferred = null;
    return loaded != null && loaded.schema().equals(schema)
        ? loaded
        : table(options, Optional.of(schema));
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> parameters,
      Dataset<Row> rows) {
    Map<String, String> options = ScalaCollections.toJavaMap(parameters);
    String partitionColumns = options.get(DataSourceUtils.PARTITIONING_COLUMNS_KEY());
    if (partitionColumns != null && !partitionColumns.equals("[]")) {
      throw NewTable.partitioned();
    }
    SaveSink.save(rows, mode, options);
    return new BaseRelation() {
      @Override
      public SQLContext sqlContext() {
        return context;
      }

      @Override
      public StructType schema() {
        return rows.schema();
      }
    };
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> parameters) {
    prepared();
    return new SessionRelation(context, ScalaCollections.toJavaMap(parameters), Optional.empty());
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      scala.collection.immutable.Map<String, String> parameters,
      StructType schema) {
    prepared();
    return new SessionRelation(
        context, ScalaCollections.toJavaMap(parameters), Optional.of(schema));
  }

  /** Overrides a method of Spark 4. The write's own check says more of a type that it refuses. */
  @SuppressWarnings("MissingOverride")
  public boolean supportsDataType(DataType type) {
    return true;
  }

  private static PathTable table(Map<String, String> options, Optional<StructType> declared) {
    return new PathTable(prepared(), options, declared);
  }

  private static SparkSession prepared() {
    SparkSession spark = SparkSession.active();
    LanceExtension.prepare(spark);

    return spark;
  }
}
