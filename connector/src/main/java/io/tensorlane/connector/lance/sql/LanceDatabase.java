package io.tensorlane.connector.lance.sql;

import io.tensorlane.connector.interop.CaseClasses;
import io.tensorlane.connector.interop.Catalogs;
import io.tensorlane.connector.interop.ScalaCollections;
import io.tensorlane.connector.lance.catalog.TableNames;
import io.tensorlane.connector.lance.options.LanceOptions;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Product;
import scala.Some;

/**
 * Keeps a database named {@code lance} in sight. Spark takes that name for the catalog of paths, so
 * the names in the database get the session catalog before them as they are parsed.
 */
record LanceDatabase(SparkSession spark) {
  private static final Pattern MENTION = Pattern.compile("(?i)\\blance\\b");

  /** What Spark 4.3 makes of the name in {@code spark.table}. */
  private static final String TEMPORAL = "TemporalIdentifier";

  /** The nodes whose first list is the name of a table, a namespace or a function. */
  private static final Pattern NAMED =
      Pattern.compile(
          "Unresolved(Relation|Table|View|TableOrView|Identifier|Namespace|Function|FunctionName)|"
              + TEMPORAL);

  /** What a method of the parser has made of a text. */
  Object reveal(String method, String sql, Object parsed) {
    if (!MENTION.matcher(sql).find()) {
      return parsed;
    } else if (method.equals("parseMultipartIdentifier")) {
      return ((scala.collection.Seq<?>) parsed).size() > 1
          ? revealName(parsed, /* creates= */ false)
          : parsed;
    }
    return revealAll(
        parsed, parsed instanceof TreeNode<?> node && node.nodeName().equals("CreateNamespace"));
  }

  List<String> reveal(List<String> name) {
    return isHidden(name, /* creates= */ false) ? inSession(name) : name;
  }

  private boolean isHidden(List<String> name, boolean creates) {
    if (name.isEmpty()
        || name.size() > 2
        || !name.get(0).equalsIgnoreCase(TableNames.DEFAULT_CATALOG)) {
      return false;
    }
    SQLConf conf = spark.sessionState().conf();
    Map<String, String> options =
        LanceOptions.under(
            LanceOptions.PATH_CATALOG + ".", ScalaCollections.toJavaMap(conf.getAllConfs()));
    TableNames paths = new TableNames(TableNames.DEFAULT_CATALOG, options);
    // A catalog that the user has given names of its own is meant to have them.
    return conf.getConfString(LanceOptions.PATH_CATALOG, LanceOptions.CATALOG_CLASS)
            .equals(LanceOptions.CATALOG_CLASS)
        && paths.namespaces().isEmpty()
        && !paths.isPath(name.get(name.size() - 1))
        && Catalogs.current(spark).name().equals(Catalogs.SESSION)
        && (creates || spark.sessionState().catalog().databaseExists(TableNames.DEFAULT_CATALOG));
  }

  private static List<String> inSession(List<String> name) {
    return Stream.concat(Stream.of(Catalogs.SESSION), name.stream()).toList();
  }

  private Object revealName(Object parts, boolean creates) {
    List<String> name =
        ScalaCollections.toList((scala.collection.Seq<?>) parts).stream()
            .map(String::valueOf)
            .toList();
    return isHidden(name, creates) ? ScalaCollections.toSeq(inSession(name)) : parts;
  }

  /** The argument of {@code IDENTIFIER}. */
  private Literal revealText(Literal text) {
    String name = String.valueOf(text.value());
    return name.matches("(?is)(lance|`lance`)\\..+")
            && isHidden(
                ScalaCollections.toList(UnresolvedAttribute.parseAttributeName(name)),
                /* creates= */ false)
        ? new Literal(UTF8String.fromString(Catalogs.SESSION + "." + name), text.dataType())
        : text;
  }

  /**
   * Gives the very same object if nothing in it changes. It also looks where a plan has no
   * children, as in WITH.
   */
  @SuppressWarnings("ReferenceEquality")
  private Object revealAll(Object part, boolean creates) {
    if (part instanceof scala.collection.Seq<?> list) {
      List<?> items = ScalaCollections.view(list);
      List<Object> changed = items.stream().map(item -> revealAll(item, creates)).toList();
      return IntStream.range(0, items.size()).allMatch(i -> items.get(i) == changed.get(i))
          ? part
          : ScalaCollections.toSeq(changed);
    } else if (!(part instanceof TreeNode<?>
        || part instanceof Some<?>
        || (part instanceof Product tuple
            && (tuple.productPrefix().startsWith("Tuple")
                || tuple.productPrefix().equals(TEMPORAL))))) {
      return part;
    }
    Product node = (Product) part;
    IdentityHashMap<Object, Object> changed = new IdentityHashMap<>();
    for (Object field : CaseClasses.fields(node)) {
      boolean isName =
          NAMED.matcher(node.productPrefix()).matches()
              && field == node.productElement(0)
              && field instanceof scala.collection.Seq<?> name
              && (name.size() > 1 || node.productPrefix().equals("UnresolvedNamespace"));
      Object other =
          isName
              ? revealName(field, creates)
              : node.productPrefix().equals("PlanWithUnresolvedIdentifier")
                      && field instanceof Literal text
                  ? revealText(text)
                  : revealAll(field, creates);
      if (other != field) {
        changed.put(field, other);
      }
    }
    return changed.isEmpty()
        ? part
        : CaseClasses.copy(node, field -> changed.getOrDefault(field, field));
  }
}
