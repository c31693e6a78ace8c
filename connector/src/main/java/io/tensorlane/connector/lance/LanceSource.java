package io.tensorlane.connector.lance;

import io.tensorlane.connector.interop.EarlyDrop;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.catalog.CachedNames;
import io.tensorlane.connector.lance.catalog.SessionSource;
import io.tensorlane.connector.lance.interop.MergeSchemaWrites;
import io.tensorlane.connector.lance.interop.SaveAsTableGuard;
import io.tensorlane.connector.lance.interop.SaveSink;
import io.tensorlane.connector.lance.interop.SessionRelation;
import io.tensorlane.connector.lance.options.Locations;
import io.tensorlane.connector.lance.table.PathSource;
import io.tensorlane.connector.lance.table.SparkTable;
import io.tensorlane.lance.snapshot.Ref;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SessionConfigSupport;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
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
    implements DataSourceRegister,
        CreatableRelationProvider,
        RelationProvider,
        SchemaRelationProvider,
        SessionConfigSupport {
  /** Spark asks for the schema and then for the table, and both must be of one version. */
  private @Nullable SparkTable inferred;

  // Spark does not say what it wants a table for, but makes a source for each use. Only the
  // DataFrame API asks for its settings, and there all but save() ask for the partitioning.
  private boolean askedForSettings;
  private boolean askedForPartitioning;

  /** On PySpark 3.5 this is all that happens before Spark drops a table to replace it. */
  public LanceSource() {
    LanceExtension.addHooks();
    SaveAsTableGuard.forgetRelations();
    EarlyDrop.sourceWasMade();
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
    SparkSession spark = prepared();
    PathSource source = new PathSource(spark, options.asCaseSensitiveMap(), Optional.empty());
    inferred = new SparkTable(spark, source, source.load(Ref.LATEST), SparkTable.Access.LOADED);
    return inferred.schema();
  }

  @Override
  public String keyPrefix() {
    askedForSettings = true;
    return "tensorlane.lance";
  }

  @Override
  public Transform[] inferPartitioning(CaseInsensitiveStringMap options) {
    askedForPartitioning = true;
    return new Transform[0];
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    SparkSession spark = prepared();
    if (!askedForSettings) {
      SaveAsTableGuard.check();
      return MergeSchemaWrites.prepare(
          spark,
          CachedNames.refreshOlderThan(spark, new SessionSource(spark, options, schema).table()));
    } else if (!askedForPartitioning) {
      return new SaveSink.NoBatchWrite(schema);
    } else if (inferred != null && inferred.schema().equals(schema)) {
      return inferred;
    }
    return new SparkTable(
        spark,
        Locations.of(spark, options).toString(),
        new PathSource(spark, options, Optional.of(schema)),
        schema.asNullable(),
        SparkTable.Access.DECLARED);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> parameters,
      Dataset<Row> rows) {
    SaveSink.save(rows, mode, ScalaCollections.toJavaMap(parameters));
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

  private static SparkSession prepared() {
    SparkSession spark = SparkSession.active();
    LanceExtension.prepare(spark);

    return spark;
  }
}
