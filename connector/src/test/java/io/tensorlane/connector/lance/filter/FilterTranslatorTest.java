package io.tensorlane.connector.lance.filter;

import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.format.arrow.ArrowSchemas;
import io.tensorlane.lance.filter.Condition;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class FilterTranslatorTest {
  private static final FilterTranslator TRANSLATOR =
      new FilterTranslator(
          Stream.of(
                  StructType.fromDDL(
                          "id bigint, name string, score double, `a``b` bigint, point struct<x: bigint>")
                      .fields())
              .map(new ArrowSchemas(false)::fieldOf)
              .toList());
  private static final Predicate SMALL = is("<", column("id"), number(5));
  private static final Predicate UNKNOWN = is("=", is("ABS", column("id")), number(5));

  private static Predicate is(String name, Expression... operands) {
    return new Predicate(name, operands);
  }

  private static Expression column(String name) {
    return Expressions.column(name);
  }

  private static Expression number(long value) {
    return Expressions.literal(value);
  }

  private static Expression text(String value) {
    return new LiteralValue<>(UTF8String.fromString(value), DataTypes.StringType);
  }

  private static Condition translate(Predicate predicate) {
    return TRANSLATOR.translate(predicate).orElseThrow();
  }

  @Test
  void aLiteralOnTheLeftMirrorsTheComparison() {
    assertThat(translate(is(">", number(5), column("id")))).isEqualTo(translate(SMALL));
    assertThat(translate(SMALL).sql()).isEqualTo("`id` < 5");
  }

  @Test
  void aNotMovesDownToTheColumns() {
    assertThat(translate(is("NOT", is("OR", SMALL, is("IS_NULL", column("name"))))).sql())
        .isEqualTo("`id` >= 5 AND `name` IS NOT NULL");
  }

  @Test
  void theNegationOfANullSafeEqualityKeepsTheNulls() {
    assertThat(translate(is("NOT", is("<=>", column("id"), number(5)))).sql())
        .endsWith(" OR `id` IS NULL");
  }

  @Test
  void theKnownHalfOfAConjunctionIsPushedButNotExact() {
    Condition half = translate(is("AND", SMALL, UNKNOWN));
    assertThat(half.sql()).isEqualTo("`id` < 5");
    assertThat(half.exact()).isFalse();
    assertThat(translate(SMALL).exact()).isTrue();
  }

  @Test
  void halfOfADisjunctionIsNeverPushed() {
    assertThat(TRANSLATOR.translate(is("OR", SMALL, UNKNOWN))).isEmpty();
    assertThat(TRANSLATOR.translate(is("NOT", is("AND", SMALL, UNKNOWN)))).isEmpty();
  }

  @Test
  void aTextStaysText() {
    assertThat(translate(is("=", column("name"), text("x' OR '1'='1"))).sql())
        .isEqualTo("`name` = 'x'' OR ''1''=''1'");
  }

  @Test
  void aPrefixIsARangeSoThatItHasNoWildcards() {
    assertThat(translate(is("STARTS_WITH", column("name"), text("a%"))).sql())
        .isEqualTo("`name` >= 'a%' AND `name` < 'a&'");
  }

  @Test
  void whatLanceWouldAnswerInAnotherWayIsLeftToSpark() {
    assertThat(
            Stream.of(
                is("=", column("point.x"), number(1)),
                is("=", column("`a``b`"), number(1)),
                is("=", column("id"), Expressions.literal(1.5)),
                is("<", column("score"), Expressions.literal(Double.NaN)),
                is("IN", column("id"), number(1), new LiteralValue<>(null, DataTypes.LongType))))
        .allSatisfy(predicate -> assertThat(TRANSLATOR.translate(predicate)).isEmpty());
  }

  @Test
  void aLongChainBecomesAShallowTree() {
    Predicate chain = SMALL;
    for (int value = 1; value < 1024; value++) {
      chain = is("OR", chain, is("=", column("id"), number(value)));
    }
    assertThat(translate(chain).depth()).isEqualTo(11);
  }
}
