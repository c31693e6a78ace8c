package io.tensorlane.connector.lance.search;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.interop.SessionFunctions;
import io.tensorlane.connector.lance.read.LanceScan;
import io.tensorlane.connector.lance.search.SearchSettings.Setting;
import io.tensorlane.format.UsageException;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The SQL conditions {@code lance_match}, {@code lance_match_phrase} and {@code lance_multi_match}.
 */
final class MatchFunctions {
  private static final String MATCH = "lance_match";
  private static final String PHRASE = "lance_match_phrase";
  private static final String MULTI = "lance_multi_match";

  private static final List<Setting> OPTIONS =
      List.of(
          Setting.FUZZINESS,
          Setting.OPERATOR,
          Setting.BOOST,
          Setting.PREFIX_LENGTH,
          Setting.MAX_EXPANSIONS);

  private MatchFunctions() {}

  static void register(SparkSession spark) {
    SessionFunctions.addFunction(spark, MATCH, MatchFunctions::match);
    SessionFunctions.addFunction(spark, PHRASE, MatchFunctions::phrase);
    SessionFunctions.addFunction(spark, MULTI, MatchFunctions::multiMatch);
  }

  private static Expression match(List<Expression> given) {
    require(given.size() == 2 || given.size() == 3, MATCH + "(column, query [, 'key=value,...'])");
    return call(
        MATCH,
        given.get(1),
        given.subList(0, 1),
        given.size() == 2 ? SearchSettings.NONE : options(MATCH, given.get(2)));
  }

  private static Expression phrase(List<Expression> given) {
    String usage = PHRASE + "(column, phrase [, slop])";
    require(given.size() == 2 || given.size() == 3, usage);
    Object slop = given.size() == 2 ? 0 : constant(given.get(2));
    require(slop != null, usage + ", with a constant slop");
    return call(
        PHRASE,
        given.get(1),
        given.subList(0, 1),
        SearchSettings.NONE.with(Setting.SLOP, requireNonNull(slop)));
  }

  private static Expression multiMatch(List<Expression> given) {
    int first = given.size() > 1 && given.get(1).foldable() ? 2 : 1;
    require(given.size() > first, MULTI + "(query [, 'key=value,...'], column, ...)");
    return call(
        MULTI,
        given.get(0),
        given.subList(first, given.size()),
        first == 1 ? SearchSettings.NONE : options(MULTI, given.get(1)));
  }

  private static Expression call(
      String name, Expression query, List<Expression> columns, SearchSettings settings) {
    columns.forEach(column -> TextQuery.requireText(column.sql(), column.dataType()));
    LanceScan.addHooks();
    return TextQuery.call(name, text(name, "query", query), columns, settings);
  }

  private static SearchSettings options(String name, Expression given) {
    SearchSettings settings = SearchSettings.NONE;
    for (String entry : text(name, "options", given).split(",", -1)) {
      String[] parts = entry.split("=", 2);
      if (!entry.isBlank()) {
        Setting setting = Setting.among(OPTIONS, parts[0], name);
        require(parts.length == 2, name + " with options such as 'operator=AND,fuzziness=1'");
        settings = settings.with(setting, value(setting, parts[1].strip()));
      }
    }
    return settings;
  }

  private static Object value(Setting setting, String text) {
    try {
      return switch (setting.kind) {
        case NUMBER -> Float.valueOf(text);
        case COUNT, WHOLE -> Long.valueOf(text);
        default -> text;
      };
    } catch (NumberFormatException e) {
      throw new UsageException("%s cannot be '%s'. Use a number.".formatted(setting, text), e);
    }
  }

  private static String text(String name, String role, Expression given) {
    if (!(constant(given) instanceof UTF8String text)) {
      throw new UsageException("The %s of %s must be a constant string.".formatted(role, name));
    }
    return text.toString();
  }

  private static @Nullable Object constant(Expression given) {
    return given.foldable() ? given.eval(InternalRow.empty()) : null;
  }

  private static void require(boolean holds, String usage) {
    if (!holds) {
      throw new UsageException("Call it as %s.".formatted(usage));
    }
  }
}
