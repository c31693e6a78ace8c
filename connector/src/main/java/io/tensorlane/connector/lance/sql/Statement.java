package io.tensorlane.connector.lance.sql;

import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.interop.Unchecked;
import io.tensorlane.connector.lance.catalog.TableReferences;
import io.tensorlane.connector.lance.maintenance.Action;
import io.tensorlane.connector.lance.sql.LanceSqlParser.ActionContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.ArgumentContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.CallContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.ColumnsContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.CreateIndexContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.CreateRefContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.DescribeDetailContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.DescribeHistoryContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.DropIndexContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.DropRefContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.OptimizeContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.RefreshIndexContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.RestoreContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.SettingsContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.ShowContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.ShowPartitionsContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.VacuumContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.ValueContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.WriteColumnsContext;
import io.tensorlane.format.UsageException;
import io.tensorlane.lance.TableHandle;
import io.tensorlane.lance.snapshot.Ref;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Turns a parsed statement into the call of an action. */
final class Statement {
  static final String TABLE = "table";

  /** Delta's names for what made a version, and its columns that jobs read. */
  private static final List<String> HISTORY =
      List.of(
          "version",
          "timestamp",
          """
          CASE WHEN map_contains_key(metrics, 'numTargetRowsInserted') THEN 'MERGE'
            WHEN map_contains_key(metrics, 'numFiles') OR operation IN ('CREATE', 'APPEND', 'OVERWRITE') THEN 'WRITE'
            ELSE operation END AS operation""",
          "map_filter(map('mode', CASE operation WHEN 'CREATE' THEN 'ErrorIfExists' WHEN 'APPEND' THEN 'Append' WHEN 'OVERWRITE' THEN 'Overwrite'"
              + " ELSE if(map_contains_key(metrics, 'numFiles'), 'Overwrite', null) END), (k, v) -> v IS NOT NULL) AS operationParameters",
          "metrics AS operationMetrics",
          "rows",
          "fragments",
          "tags");

  private final SqlText text;
  private final ParserInterface expressions;
  private final Map<String, Expression> arguments = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private List<String> name = List.of();
  private List<String> shown = List.of("*");

  Statement(SqlText text, ParserInterface expressions) {
    this.text = text;
    this.expressions = expressions;
  }

  LogicalPlan plan(SparkSession spark, ActionContext statement, Supplier<TableHandle> table) {
    name =
        Optional.ofNullable(statement.getRuleContext(LanceSqlParser.TableContext.class, 0).name())
            .map(text::parts)
            .orElse(List.of());
    return plan(spark, actionOf(statement), given -> table.get());
  }

  /** The function finds the table that the first argument names. */
  LogicalPlan plan(
      SparkSession spark, Action action, CallContext call, Function<String, TableHandle> tables) {
    List<String> keys =
        Stream.concat(
                Stream.of(TABLE),
                action.arguments.stream().map(argument -> argument.option().key()))
            .toList();
    boolean named = false;
    for (int i = 0; i < call.argument().size(); i++) {
      ArgumentContext argument = call.argument(i);
      named |= argument.identifier() != null;
      if (argument.identifier() == null && (named || i >= keys.size())) {
        throw new UsageException(
            "%s has no place for the argument number %d. It takes %s."
                .formatted(action, i + 1, keys));
      }
      put(
          named ? text.name(argument.identifier()).toLowerCase(Locale.ROOT) : keys.get(i),
          expressionOf(argument.value()));
    }
    return plan(
        spark,
        action,
        given ->
            tables.apply(
                Optional.ofNullable(given.remove(TABLE))
                    .orElseThrow(
                        () ->
                            new UsageException(
                                "The argument table of %s cannot be null.".formatted(action)))));
  }

  private LogicalPlan plan(
      SparkSession spark, Action action, Function<Map<String, String>, TableHandle> table) {
    return ActionCommand.of(
        spark,
        new ActionCommand.Call(action, List.copyOf(arguments.keySet()), table, name, shown),
        List.copyOf(arguments.values()));
  }

  private Action actionOf(ActionContext statement) {
    if (statement instanceof OptimizeContext optimize) {
      putText("where", optimize.condition());
      putNames("sort_by", optimize.columns());
      putAll(optimize.settings());
      return showing(
          Action.OPTIMIZE, "fragments_removed", "fragments_added", "files_removed", "files_added");
    } else if (statement instanceof VacuumContext vacuum) {
      putText("retain_hours", vacuum.number());
      putFlag("dry_run", vacuum.DRY());
      putAll(vacuum.settings());
      return showing(
          Action.VACUUM,
          "bytes_removed",
          "versions_removed AS old_versions",
          "data_files_removed",
          "transaction_files_removed",
          "index_files_removed",
          "deletion_files_removed");
    } else if (statement instanceof DescribeHistoryContext history) {
      putText("limit", history.number());
      shown = HISTORY;
      return Action.HISTORY;
    } else if (statement instanceof RestoreContext restore) {
      put(restore.VERSION() != null ? "version" : "timestamp", wordOrExpression(restore.value()));
      return Action.RESTORE;
    } else if (statement instanceof ShowContext show) {
      return show.refKinds() == null
          ? Action.SHOW_INDEXES
          : show.refKinds().getText().startsWith("TAG") ? Action.SHOW_TAGS : Action.SHOW_BRANCHES;
    } else if (statement instanceof ShowPartitionsContext show) {
      if (!show.pair().isEmpty()) {
        putText(
            "where",
            show.pair().stream()
                .map(pair -> "%s <=> (%s)".formatted(text.of(pair.name()), text.of(pair.value())))
                .collect(Collectors.joining(" AND ")));
      }
      return Action.SHOW_PARTITIONS;
    }
    return statement instanceof DescribeDetailContext ? Action.DETAIL : alteration(statement);
  }

  private Action alteration(ActionContext statement) {
    if (statement instanceof CreateIndexContext create) {
      if (create.columns().name().size() > 1) {
        throw new UsageException(
            "An index has one column, and not %s. Create one for each."
                .formatted(text.of(create.columns())));
      }
      putText("name", text.name(create.identifier(0)));
      putText("index_type", text.name(create.identifier(1)));
      putText("column", columnOf(create.columns().name(0)));
      putAll(create.settings());
      return showing(Action.CREATE_INDEX, "fragments_indexed", "index_name");
    } else if (statement instanceof RefreshIndexContext refresh) {
      putText("name", text.name(refresh.identifier()));
      putAll(refresh.settings());
      return showing(Action.REFRESH_INDEX, "fragments_indexed", "segments_added", "index_name");
    } else if (statement instanceof DropIndexContext drop) {
      putText("name", text.name(drop.identifier()));
      return showing(Action.DROP_INDEX, "index_name", "status");
    } else if (statement instanceof WriteColumnsContext write) {
      putNames("columns", write.columns());
      putText("source", TableReferences.quoted(text.parts(write.name()).stream()));
      putAll(write.settings());
      return write.ADD() != null ? Action.ADD_COLUMNS : Action.UPDATE_COLUMNS;
    } else if (statement instanceof CreateRefContext create) {
      String kind = create.kind.getText().toLowerCase(Locale.ROOT);
      putText(kind, text.name(create.own));
      putFlag("if_not_exists", create.EXISTS());
      putText("version", create.number());
      Optional.ofNullable(create.tag).ifPresent(tag -> putText("version", tagOf(tag)));
      Optional.ofNullable(create.branch)
          .ifPresent(branch -> putText("from_branch", text.name(branch)));
      return showing(
          kind.equals("tag") ? Action.CREATE_TAG : Action.CREATE_BRANCH, kind + " AS name");
    }
    DropRefContext drop = (DropRefContext) statement;
    String kind = drop.kind.getText().toLowerCase(Locale.ROOT);
    putText(kind, text.name(drop.identifier()));
    putFlag("if_exists", drop.EXISTS());
    return showing(kind.equals("tag") ? Action.DELETE_TAG : Action.DROP_BRANCH, kind + " AS name");
  }

  private Action showing(Action action, String... columns) {
    shown = List.of(columns);
    return action;
  }

  private void putAll(@Nullable SettingsContext options) {
    if (options != null) {
      options
          .pair()
          .forEach(
              pair ->
                  put(String.join(".", text.parts(pair.name())), wordOrExpression(pair.value())));
    }
  }

  private void putNames(String key, @Nullable ColumnsContext columns) {
    if (columns != null) {
      putText(
          key,
          columns.name().stream()
              .map(column -> "`" + columnOf(column) + "`")
              .collect(Collectors.joining(",")));
    }
  }

  private String columnOf(LanceSqlParser.NameContext column) {
    if (column.identifier().size() > 1) {
      throw new UsageException(
          "This statement takes whole columns, and not the field %s. A column's name with a dot needs backticks."
              .formatted(text.of(column)));
    }
    return text.name(column.identifier(0));
  }

  private String tagOf(LanceSqlParser.IdentifierContext tag) {
    if (!(Ref.numberOrTag(text.name(tag)) instanceof Ref.Tagged)) {
      throw new UsageException(
          "%s cannot name a tag. For a number, use AS OF VERSION.".formatted(text.of(tag)));
    }
    return text.name(tag);
  }

  private void putFlag(String key, @Nullable Object keyword) {
    if (keyword != null) {
      putText(key, "true");
    }
  }

  private void putText(String key, @Nullable ParserRuleContext part) {
    if (part != null) {
      putText(key, text.of(part));
    }
  }

  private void putText(String key, String value) {
    put(key, new Literal(UTF8String.fromString(value), DataTypes.StringType));
  }

  private void put(String key, Expression value) {
    if (arguments.put(
            key, new Cast(value, DataTypes.StringType, scala.Option.empty(), EvalMode.LEGACY()))
        != null) {
      throw new UsageException("The statement gives %s twice.".formatted(key));
    }
  }

  /** A bare word, such as {@code cosine}, stands for itself. */
  private Expression wordOrExpression(ValueContext value) {
    Expression parsed = expressionOf(value);
    return parsed instanceof UnresolvedAttribute word
        ? new Literal(
            UTF8String.fromString(String.join(".", ScalaCollections.toList(word.nameParts()))),
            DataTypes.StringType)
        : parsed;
  }

  Expression expressionOf(ParserRuleContext value) {
    try {
      return expressions.parseExpression(text.of(value));
    } catch (ParseException e) {
      throw Unchecked.raise(e);
    }
  }
}
