package io.tensorlane.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The least that a DataSource V2 needs: a given schema, column pruning and a list of parts. */
abstract class PlainSource implements TableProvider {
  /** One task's input, named by a string. */
  record Part(String name) implements InputPartition {}

  /** By default, each entry of the folder at {@code path}. */
  List<String> parts(CaseInsensitiveStringMap options) {
    try (Stream<Path> entries = Files.list(Path.of(options.get("path")))) {
      return entries.map(Path::toString).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  abstract PartitionReaderFactory readers(StructType columns);

  ScanBuilder scan(StructType columns, List<String> parts) {
    return new PlainScan(columns, parts);
  }

  @Override
  public final boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public final StructType inferSchema(CaseInsensitiveStringMap options) {
    throw new UnsupportedOperationException("Give a schema");
  }

  @Override
  public final Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    return new SupportsRead() {
      @Override
      public String name() {
        return "benchmark";
      }

      @Override
      @SuppressWarnings("deprecation") // Spark 3.5 requires it.
      public StructType schema() {
        return schema;
      }

      @Override
      public Set<TableCapability> capabilities() {
        return Set.of(TableCapability.BATCH_READ);
      }

      @Override
      public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return scan(schema, parts(options));
      }
    };
  }

  class PlainScan implements SupportsPushDownRequiredColumns, Scan, Batch {
    private final List<String> parts;
    private StructType columns;

    PlainScan(StructType columns, List<String> parts) {
      this.columns = columns;
      this.parts = parts;
    }

    @Override
    public void pruneColumns(StructType required) {
      columns = required;
    }

    @Override
    public Scan build() {
      return this;
    }

    @Override
    public StructType readSchema() {
      return columns;
    }

    @Override
    public Batch toBatch() {
      return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
      return parts.stream().map(Part::new).toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return readers(columns);
    }
  }
}
