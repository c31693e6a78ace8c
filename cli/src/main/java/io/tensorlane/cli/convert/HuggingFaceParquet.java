package io.tensorlane.cli.convert;

import io.tensorlane.cli.source.HuggingFaceFeatures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Spark's Parquet, with the columns' Hugging Face features in each footer. Spark finds it by its
 * name.
 */
public final class HuggingFaceParquet extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  public HuggingFaceParquet() {}

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType columns) {
    OutputWriterFactory writers = super.prepareWrite(session, job, options, columns);
    ParquetOutputFormat.setWriteSupportClass(job, Footers.class);
    return writers;
  }

  /** Parquet makes one for each file. */
  public static final class Footers extends ParquetWriteSupport {
    public Footers() {}

    @Override
    public WriteSupport.WriteContext init(Configuration hadoop) {
      WriteSupport.WriteContext own = super.init(hadoop);
      Map<String, String> entries = new HashMap<>(own.getExtraMetaData());
      try {
        entries.putAll(
            HuggingFaceFeatures.footerOf(
                (StructType)
                    DataType.fromJson(hadoop.getRaw(ParquetWriteSupport.SPARK_ROW_SCHEMA()))));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return new WriteSupport.WriteContext(own.getSchema(), entries);
    }
  }
}
