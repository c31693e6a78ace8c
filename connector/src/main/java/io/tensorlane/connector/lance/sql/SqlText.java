package io.tensorlane.connector.lance.sql;

import static java.util.Objects.requireNonNull;

import io.tensorlane.connector.lance.sql.LanceSqlParser.IdentifierContext;
import io.tensorlane.connector.lance.sql.LanceSqlParser.NameContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.jspecify.annotations.Nullable;

/** The text of a statement, and what the grammar makes of it. */
final class SqlText {
  private final int[] characters;
  private final String upperCase;
  private @Nullable Token fault;

  SqlText(String sql) {
    characters = sql.codePoints().toArray();
    // The ANTLR of Spark 3.5 has no option to ignore letter case.
    upperCase =
        new String(
            IntStream.of(characters)
                .map(c -> c >= 'a' && c <= 'z' ? Character.toUpperCase(c) : c)
                .toArray(),
            0,
            characters.length);
  }

  /** Empty if the text does not match the rule. */
  <T> Optional<T> parse(Function<LanceSqlParser, T> rule) {
    LanceSqlLexer lexer = new LanceSqlLexer(CharStreams.fromString(upperCase));
    LanceSqlParser parser = new LanceSqlParser(new CommonTokenStream(lexer));
    lexer.removeErrorListeners();
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    try {
      return Optional.of(rule.apply(parser));
    } catch (ParseCancellationException e) {
      fault = ((RecognitionException) requireNonNull(e.getCause())).getOffendingToken();
      return Optional.empty();
    }
  }

  /** Where the last attempt that failed went wrong. */
  String fault() {
    Token token = requireNonNull(fault);
    return token.getType() == Token.EOF
        ? "at its end"
        : "at '%s' (line %d, position %d)"
            .formatted(between(token, token), token.getLine(), token.getCharPositionInLine());
  }

  /** As it was typed. */
  String of(ParserRuleContext part) {
    return between(part.getStart(), part.getStop());
  }

  String name(IdentifierContext identifier) {
    String text = of(identifier);
    return identifier.BACKQUOTED() == null
        ? text
        : text.substring(1, text.length() - 1).replace("``", "`");
  }

  List<String> parts(NameContext name) {
    return name.identifier().stream().map(this::name).toList();
  }

  private String between(Token first, Token last) {
    return new String(
        characters, first.getStartIndex(), last.getStopIndex() + 1 - first.getStartIndex());
  }
}
