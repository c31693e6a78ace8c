package io.tensorlane.connector.lance.sql;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.catalog.SessionCommands;
import io.tensorlane.connector.lance.maintenance.Action;
import io.tensorlane.connector.lance.maintenance.Report;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.types.StructType;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/**
 * A statement in a plan. Its values are expressions, so that Spark binds parameters and folds
 * constants in them.
 */
@SuppressWarnings("MissingOverride")
public final class ActionCommand extends LogicalPlan implements RunnableCommand {
  /**
   * All but the values.
   *
   * @param keys the argument that each value is for
   * @param table finds it, and takes its name out of the arguments if it is one of them
   * @param name its parts, if the statement has one for the table
   * @param shown the report's columns as the statement shows them, in SQL
   */
  public record Call(
      Action action,
      List<String> keys,
      Function<Map<String, String>, TableHandle> table,
      List<String> name,
      List<String> shown) {
    Dataset<Row> show(SparkSession spark, Report report) {
      return report.toDF(spark).selectExpr(shown.toArray(String[]::new));
    }

    @Override
    public String toString() {
      return action.toString() + keys;
    }
  }

  private final Call call;
  private final Seq<Attribute> output;
  private final Seq<Expression> values;

  /** Spark copies a plan by calling this with its elements. */
  public ActionCommand(Call call, Output output, scala.collection.Seq<Expression> values) {
    this.call = call;
    this.output = output.columns;
    this.values = ScalaCollections.toSeq(ScalaCollections.toList(values));
  }

  /** Keeps the columns out of the expressions that Spark resolves. */
  public record Output(Seq<Attribute> columns) {
    @Override
    public String toString() {
      return "";
    }
  }

  static ActionCommand of(SparkSession spark, Call call, List<Expression> values) {
    StructType columns = call.show(spark, new Report(call.action.columns(), List.of())).schema();
    return new ActionCommand(
        call,
        new Output(
            ScalaCollections.toSeq(
                Stream.of(columns.fields()).<Attribute>map(DataTypeUtils::toAttribute).toList())),
        ScalaCollections.toSeq(values));
  }

  public Seq<Row> run(SparkSession spark) {
    Map<String, String> arguments = new HashMap<>();
    for (int i = 0; i < call.keys.size(); i++) {
      if (!values.apply(i).foldable()) {
        throw new UsageException(
            "The argument %s of %s must be a constant.".formatted(call.keys.get(i), call.action));
      }
      Object value = values.apply(i).eval(InternalRow.empty());
      if (value != null) {
        arguments.put(call.keys.get(i), value.toString());
      } else if (call.action == Action.VACUUM
          && !call.keys.get(i).equalsIgnoreCase("retain_hours")) {
        // Taken for unset, it would remove more than was meant.
        throw new UsageException(
            "The argument %s of vacuum cannot be null.".formatted(call.keys.get(i)));
      }
    }
    TableHandle table = call.table.apply(arguments);
    Report report = call.action.run(spark, table, arguments);
    if (!call.name.isEmpty()
        && (call.action == Action.RESTORE || call.action == Action.ADD_COLUMNS)) {
      SessionCommands.listColumns(spark, call.name, table);
    }
    return ScalaCollections.toSeq(call.show(spark, report).collectAsList());
  }

  public Seq<Attribute> output() {
    return output;
  }

  public Seq<LogicalPlan> children() {
    return ScalaCollections.toSeq(List.of());
  }

  public LogicalPlan withNewChildrenInternal(scala.collection.IndexedSeq<LogicalPlan> none) {
    return this;
  }

  public LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> none) {
    return this;
  }

  public int productArity() {
    return 3;
  }

  public Object productElement(int index) {
    return List.of(call, new Output(output), values).get(index);
  }

  public boolean canEqual(Object other) {
    return other instanceof ActionCommand;
  }

  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      scala.collection.Seq<Enumeration.Value> unused) {}

  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> unused) {}
}
