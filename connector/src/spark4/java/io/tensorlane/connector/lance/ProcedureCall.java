package io.tensorlane.connector.lance;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.store.TableLocation;
import io.tensorlane.connector.lance.upkeep.Report;
import io.tensorlane.connector.lance.upkeep.Upkeep;
import io.tensorlane.format.UsageException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A procedure in Spark's terms. */
record ProcedureCall(Procedure procedure, Function<String, TableLocation> tables)
    implements UnboundProcedure, BoundProcedure {
  @Override
  public String name() {
    return procedure.sqlName();
  }

  @Override
  public String description() {
    return procedure.description;
  }

  @Override
  public BoundProcedure bind(StructType arguments) {
    return this;
  }

  @Override
  public ProcedureParameter[] parameters() {
    return procedure.parameters().stream()
        .map(
            field -> {
              ProcedureParameter.Builder parameter =
                  ProcedureParameter.in(field.name(), field.dataType());
              return (field.nullable() ? parameter.defaultValue("NULL") : parameter).build();
            })
        .toArray(ProcedureParameter[]::new);
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  @Override
  public Iterator<Scan> call(InternalRow values) {
    List<StructField> parameters = procedure.parameters();
    Map<String, String> arguments = new HashMap<>();
    for (int i = 0; i < parameters.size(); i++) {
      StructField parameter = parameters.get(i);
      if (!values.isNullAt(i)) {
        arguments.put(parameter.name(), values.get(i, parameter.dataType()).toString());
      } else if (!parameter.nullable()) {
        throw new UsageException(
            "The argument %s of %s cannot be null.".formatted(parameter.name(), name()));
      }
    }
    Upkeep table =
        new Upkeep(SparkSession.active(), tables.apply(requireNonNull(arguments.remove("table"))));
    return List.<Scan>of(new ReportScan(procedure.run(table, arguments))).iterator();
  }

  private record ReportScan(Report report) implements LocalScan {
    @Override
    public StructType readSchema() {
      return report.columns();
    }

    @Override
    public InternalRow[] rows() {
      return report.rows().stream()
          .map(CatalystTypeConverters.createToCatalystConverter(report.columns())::apply)
          .map(InternalRow.class::cast)
          .toArray(InternalRow[]::new);
    }
  }
}
