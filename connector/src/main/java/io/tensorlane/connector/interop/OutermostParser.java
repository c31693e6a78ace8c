package io.tensorlane.connector.interop;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;
import scala.Function2;
import scala.collection.mutable.Buffer;

/**
 * Puts a parser before those of all other extensions, in whichever order they are listed. Delta's
 * and Iceberg's take their statements whatever the table's format, and so must not be asked first.
 */
public final class OutermostParser {
  /** Is asked in place of each of a parser's methods. */
  public interface Handler {
    /** The supplier gives the answer of the next parser. */
    Object answer(String method, Object[] arguments, Supplier<Object> next);
  }

  private record Wrapper(Class<?> type, List<Method> methods) {}

  private static final ClassValue<Wrapper> WRAPPERS =
      new ClassValue<>() {
        @Override
        protected Wrapper computeValue(Class<?> parser) {
          return compile(parser);
        }
      };

  private record Builder(
      BiFunction<SparkSession, ParserInterface, Handler> handlers,
      Function2<SparkSession, ParserInterface, ParserInterface> inner)
      implements Function2<SparkSession, ParserInterface, ParserInterface> {
    @Override
    public ParserInterface apply(SparkSession spark, ParserInterface given) {
      ParserInterface next = inner.apply(spark, given);
      return wrap(next, handlers.apply(spark, next));
    }
  }

  private OutermostParser() {}

  /** Spark calls the builders in a list, so the first puts the real one around the last. */
  public static void inject(
      SparkSessionExtensions extensions,
      BiFunction<SparkSession, ParserInterface, Handler> handlers) {
    extensions.injectParser(
        (spark, next) -> {
          Buffer<Function2<SparkSession, ParserInterface, ParserInterface>> builders =
              buildersOf(extensions);
          synchronized (extensions) {
            if (!(builders.last() instanceof Builder)) {
              builders.update(builders.size() - 1, new Builder(handlers, builders.last()));
            }
          }
          return next;
        });
    extensions.injectParser((spark, next) -> next);
  }

  @SuppressWarnings("unchecked")
  private static Buffer<Function2<SparkSession, ParserInterface, ParserInterface>> buildersOf(
      SparkSessionExtensions extensions) {
    try {
      return (Buffer<Function2<SparkSession, ParserInterface, ParserInterface>>)
          FieldUtils.readField(extensions, "parserBuilders", true);
    } catch (IllegalAccessException e) {
      throw new LinkageError("This Spark keeps its parsers in an unknown way", e);
    }
  }

  private static ParserInterface wrap(ParserInterface next, Handler handler) {
    Wrapper wrapper = WRAPPERS.get(next.getClass());
    BiFunction<Integer, Object[], Object> calls =
        (number, arguments) -> {
          Method method = wrapper.methods.get(number);
          return handler.answer(method.getName(), arguments, () -> invoke(method, next, arguments));
        };
    try {
      return (ParserInterface) wrapper.type.getConstructor(BiFunction.class).newInstance(calls);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static Object invoke(Method method, ParserInterface parser, Object[] arguments) {
    try {
      return method.invoke(parser, arguments);
    } catch (InvocationTargetException e) {
      throw Unchecked.raise(e.getTargetException());
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /**
   * Each Spark line has more methods, with types that the earlier ones lack. Java's own proxy would
   * wrap the exceptions that Scala does not declare.
   */
  private static Wrapper compile(Class<?> parser) {
    // Iceberg looks for its own interface on the session's parser.
    List<Class<?>> interfaces =
        ClassUtils.getAllInterfaces(parser).stream()
            .filter(ParserInterface.class::isAssignableFrom)
            .toList();
    Set<String> signatures = new HashSet<>();
    List<Method> methods =
        interfaces.stream()
            .flatMap(type -> Stream.of(type.getMethods()))
            .filter(method -> !Modifier.isStatic(method.getModifiers()))
            .filter(
                method -> signatures.add(method.getName() + List.of(method.getParameterTypes())))
            .toList();
    StringBuilder source =
        new StringBuilder(
            """
        public class LanceParser implements %s {
          private final java.util.function.BiFunction calls;
          public LanceParser(java.util.function.BiFunction calls) { this.calls = calls; }
        """
                .formatted(
                    interfaces.stream()
                        .map(Class::getCanonicalName)
                        .collect(Collectors.joining(", "))));
    for (int number = 0; number < methods.size(); number++) {
      Method method = methods.get(number);
      source.append(
          "public %s %s(%s) { return (%1$s) calls.apply(Integer.valueOf(%s), new Object[] {%s}); }%n"
              .formatted(
                  method.getReturnType().getCanonicalName(),
                  method.getName(),
                  parameters(
                      method, i -> method.getParameterTypes()[i].getCanonicalName() + " p" + i),
                  number,
                  parameters(method, i -> "p" + i)));
    }
    try {
      SimpleCompiler compiler = new SimpleCompiler();
      compiler.setParentClassLoader(parser.getClassLoader());
      compiler.cook(source + "}");
      return new Wrapper(compiler.getClassLoader().loadClass("LanceParser"), methods);
    } catch (CompileException | ClassNotFoundException e) {
      throw new LinkageError("This Spark's parser has an unknown form", e);
    }
  }

  private static String parameters(Method method, IntFunction<String> each) {
    return IntStream.range(0, method.getParameterCount())
        .mapToObj(each)
        .collect(Collectors.joining(", "));
  }
}
