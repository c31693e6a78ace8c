package io.tensorlane.connector.lance.maintenance;

import io.tensorlane.connector.lance.options.LanceOptions;
import io.tensorlane.connector.options.Option;
import io.tensorlane.connector.options.OptionSet;
import io.tensorlane.lance.index.IndexSpec;
import io.tensorlane.lance.index.IndexSpec.Kind;
import io.tensorlane.lance.index.TextIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options of an index, under lance-spark's names, and the kinds that take each. */
final class IndexOptions {
  private static final int MAX_COUNT = 999_999_999;

  static final Option<String> COLUMN = Option.name("column");
  static final Option<Kind> TYPE =
      Option.of("index_type", Option.choice("", List.of(Kind.values())).remedy(), Kind::parse);
  static final Option<String> NAME = Option.name("name").alias("index_name");
  static final Option<Integer> SEGMENTS = Option.integer("num_segments", 1, MAX_COUNT);
  static final Option<Integer> PARTITIONS = Option.integer(IndexSpec.PARTITIONS, 1, MAX_COUNT);
  static final Option<Integer> SUB_VECTORS = Option.integer(IndexSpec.SUB_VECTORS, 1, MAX_COUNT);
  static final Option<Integer> LEAST_GRAM = Option.integer("min_ngram_length", 1, 255).orElse(3);
  static final Option<Integer> MOST_GRAM = Option.integer("max_ngram_length", 1, 255);

  private static final Set<Kind> VECTORS = kinds(Kind::isVector);
  private static final Set<Kind> CODES = kinds(Kind::hasCodebook);
  private static final Set<Kind> GRAPH = kinds(Kind::hasGraph);
  private static final Set<Kind> BLOOM = Set.of(Kind.BLOOM_FILTER);
  private static final Set<Kind> TEXT = Set.of(Kind.INVERTED);
  private static final List<String> LANGUAGES =
      List.of(
          ("Arabic Danish Dutch English Finnish French German Greek Hungarian Italian Norwegian"
                  + " Portuguese Romanian Russian Spanish Swedish Tamil Turkish")
              .split(" "));

  private record Setting(Set<Kind> kinds, Option<?> option, String sqlType, String help) {}

  /** The first three have had their places in {@code CALL} since the first release. */
  private static final List<Setting> SETTINGS =
      List.of(
          new Setting(VECTORS, LanceOptions.DISTANCE_TYPE, "STRING", "l2, cosine or dot."),
          new Setting(VECTORS, PARTITIONS, "INT", "The clusters of a vector index."),
          new Setting(CODES, SUB_VECTORS, "INT", "The parts into which IVF_PQ cuts a vector."),
          new Setting(
              CODES,
              Option.choice(IndexSpec.BITS, List.of(4, 8)),
              "INT",
              "The bits for each part."),
          number(VECTORS, IndexSpec.SAMPLE_RATE, 2, 65_536, "The rows that train each centroid."),
          number(VECTORS, IndexSpec.ITERATIONS, 1, 10_000, "The rounds of training."),
          number(GRAPH, IndexSpec.EDGES, 4, 1024, "The edges of each vector in HNSW."),
          number(GRAPH, IndexSpec.BUILD_CANDIDATES, 4, 65_536, "The candidates for those edges."),
          number(GRAPH, IndexSpec.LEVELS, 1, 32, "The levels of HNSW."),
          number(Set.of(Kind.BTREE), "zone_size", 1, MAX_COUNT, "The rows in a page of a BTREE."),
          number(
              Set.of(Kind.ZONEMAP),
              "rows_per_zone",
              1,
              MAX_COUNT,
              "The rows in a zone of a ZONEMAP."),
          number(BLOOM, "number_of_items", 1, MAX_COUNT, "The rows of each BLOOM_FILTER."),
          new Setting(
              BLOOM, Option.fraction("probability"), "DOUBLE", "Its rate of false matches."),
          new Setting(
              TEXT,
              Option.choice(TextIndex.TOKENIZER, List.of("simple", "whitespace", "raw", "ngram")),
              "STRING",
              "How INVERTED cuts text: simple, whitespace, raw or ngram."),
          new Setting(
              TEXT, Option.choice("language", LANGUAGES), "STRING", "Of stems and stop words."),
          number(TEXT, "max_token_length", 1, MAX_COUNT, "Longer tokens are left out."),
          flag(TextIndex.LOWER_CASE, "Ignore letter case."),
          flag("stem", "Match other forms of a word."),
          flag(TextIndex.STOP_WORDS, "Leave out the most common words."),
          flag(TextIndex.FOLDING, "Ignore accents."),
          flag(TextIndex.POSITIONS, "Keep the words' positions, for phrases."),
          new Setting(TEXT, LEAST_GRAM, "INT", "The shortest n-gram."),
          new Setting(TEXT, MOST_GRAM, "INT", "The longest n-gram."));

  private IndexOptions() {}

  static Action.Argument[] arguments() {
    List<Action.Argument> all = new ArrayList<>();
    all.add(Action.Argument.required(COLUMN, "The column's name."));
    all.add(Action.Argument.required(TYPE, TYPE.remedy()));
    SETTINGS.forEach(each -> all.add(Action.Argument.named(each.option, each.sqlType, each.help)));
    all.add(Action.Argument.named(NAME, "STRING", "By default that of the column's index."));
    all.add(Action.Argument.named(SEGMENTS, "INT", "The tasks that build it."));
    withoutEffect().forEach(all::add);
    return all.toArray(Action.Argument[]::new);
  }

  static Stream<Action.Argument> withoutEffect() {
    return Stream.of(
        Action.Argument.withoutEffect(Option.flag("train").orElse(true), "BOOLEAN"),
        Action.Argument.withoutEffect(
            Option.choice("build_mode", List.of("fragment", "range")), "STRING"),
        Action.Argument.withoutEffect(Option.whole("rows_per_range", 1), "BIGINT"));
  }

  private static Set<Kind> kinds(java.util.function.Predicate<Kind> test) {
    return Stream.of(Kind.values()).filter(test).collect(Collectors.toSet());
  }

  /** The settings that are given. Throws if one is for another kind. */
  static Map<String, Object> settings(Kind kind, Map<String, String> given) {
    List<Option<?>> own =
        SETTINGS.stream()
            .filter(each -> each.kinds.contains(kind))
            .<Option<?>>map(Setting::option)
            .toList();
    Map<String, String> options = new HashMap<>(given);
    options.keySet().removeAll(List.of(COLUMN.key(), TYPE.key()));
    withoutEffect()
        .forEach(unused -> options.keySet().removeIf(unused.option().key()::equalsIgnoreCase));
    OptionSet.requireOnly(
        Stream.concat(own.stream(), Stream.of(NAME, SEGMENTS)).toList(),
        options,
        "An index of the type " + kind);
    Map<String, Object> settings = new TreeMap<>();
    own.forEach(
        option -> option.find(options).ifPresent(value -> settings.put(option.key(), value)));
    return settings;
  }

  private static Setting number(Set<Kind> kinds, String key, int least, int most, String help) {
    return new Setting(kinds, Option.integer(key, least, most), "INT", help);
  }

  /** It is on by default, so it takes a value on the command line too. */
  private static Setting flag(String key, String help) {
    return new Setting(TEXT, Option.flag(key).orElse(true), "BOOLEAN", help);
  }
}
