package io.tensorlane.cli.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/** The YAML of a Hugging Face repository, at the top of its README.md or in a hidden file. */
public record DatasetCard(Map<?, ?> config) {
  private static final String README = "README.md";
  private static final String HIDDEN = ".huggingface.yaml";
  private static final int MAX_BYTES = 16 << 20;
  private static final int MAX_WILDCARDS = 6;
  private static final Pattern HEADER = Pattern.compile("(?s)\\s*---[ \\t]*\\R(.*?)\\R---");
  private static final Pattern GLOB_TOKEN = Pattern.compile("(?s)\\*\\*/|\\*+|\\?|\\[!?[\\w-]+]|.");

  /** Empty if the folder has neither file. */
  static Optional<DatasetCard> in(FileSystem files, Path folder, Optional<String> wanted)
      throws IOException {
    Optional<List<Map<?, ?>>> configs = Optional.empty();
    for (String name : List.of(README, HIDDEN)) {
      Path file = new Path(folder, name);
      if (files.exists(file) && configs.orElse(List.of()).isEmpty()) {
        configs = Optional.of(configsIn(files, file));
      }
    }
    List<Map<?, ?>> all = configs.orElse(List.of());
    Optional<Map<?, ?>> chosen =
        all.stream()
            .filter(
                config ->
                    wanted
                        .map(nameOf(config)::equals)
                        .orElse(
                            all.size() == 1
                                || nameOf(config).equals("default")
                                || Boolean.TRUE.equals(config.get("default"))))
            .findFirst();
    if (chosen.isEmpty() && (wanted.isPresent() || !all.isEmpty())) {
      throw new UsageException(
          "%s has the configurations %s. Choose one with --read-option config=NAME."
              .formatted(folder, all.stream().map(DatasetCard::nameOf).toList()));
    }
    return configs.map(any -> new DatasetCard(chosen.orElse(Map.of())));
  }

  /** Names an export's splits, which are its folders, unless their names alone would tell. */
  public static void describe(FileSystem files, Path folder) throws IOException {
    List<String> splits =
        Stream.of(files.listStatus(folder))
            .filter(FileStatus::isDirectory)
            .map(entry -> entry.getPath().getName())
            .filter(name -> Character.isLetterOrDigit(name.codePointAt(0)))
            .sorted()
            .toList();
    Path card = new Path(folder, HIDDEN);
    if (files.exists(card) || splits.size() == 1 || !SplitNames.USUAL.containsAll(splits)) {
      List<Map<String, String>> entries =
          splits.stream()
              .<Map<String, String>>map(
                  name -> new TreeMap<>(Map.of("split", name, "path", name + "/**")))
              .toList();
      try (OutputStream out = files.create(card)) {
        out.write(
            new Yaml()
                .dump(
                    Map.of(
                        "configs",
                        List.of(
                            new TreeMap<>(
                                Map.of("config_name", "default", "data_files", entries)))))
                .getBytes(UTF_8));
      }
    }
  }

  /** The separator of its CSV files. */
  Optional<String> separator() {
    return Stream.of("sep", "delimiter")
        .map(config::get)
        .filter(Objects::nonNull)
        .map(Object::toString)
        .findFirst();
  }

  /** Those in the configuration's folder, which they are then relative to. */
  List<DataFile> inDataFolder(List<DataFile> files) {
    List<String> folder =
        Stream.of(Objects.toString(config.get("data_dir"), "").split("/"))
            .filter(name -> !name.matches("\\.?"))
            .toList();
    return files.stream()
        .filter(file -> Collections.indexOfSubList(file.folders(), folder) == 0)
        .map(
            file ->
                new DataFile(
                    file.status(), file.folders().subList(folder.size(), file.folders().size())))
        .toList();
  }

  /** Empty if it does not name its data files. */
  Map<String, List<DataFile>> splitsOf(List<DataFile> files) {
    Map<String, List<Object>> globs = new LinkedHashMap<>();
    for (Object entry : listOf(config.get("data_files"))) {
      Map<?, ?> bySplit =
          !(entry instanceof Map<?, ?> map)
              ? Map.of("train", entry)
              : map.containsKey("split")
                  ? Collections.singletonMap(map.get("split"), map.get("path"))
                  : map;
      bySplit.forEach(
          (split, paths) ->
              globs
                  .computeIfAbsent(String.valueOf(split), any -> new ArrayList<>())
                  .addAll(listOf(paths)));
    }
    Map<String, List<DataFile>> splits = new LinkedHashMap<>();
    globs.forEach(
        (split, own) -> {
          List<Pattern> patterns = own.stream().map(glob -> patternOf(glob.toString())).toList();
          splits.put(
              split,
              files.stream()
                  .filter(
                      file ->
                          patterns.stream()
                              .anyMatch(pattern -> pattern.matcher(file.relative()).matches()))
                  .toList());
        });
    return splits;
  }

  private static List<Map<?, ?>> configsIn(FileSystem files, Path file) throws IOException {
    String text;
    try (InputStream in = files.open(file)) {
      text = StringUtils.removeStart(new String(in.readNBytes(MAX_BYTES), UTF_8), "\uFEFF");
    }
    Matcher header = HEADER.matcher(text);
    LoaderOptions limits = new LoaderOptions();
    limits.setCodePointLimit(MAX_BYTES);
    try {
      // The blank line keeps the README's line numbers.
      Object card =
          new Yaml(new SafeConstructor(limits))
              .load(
                  file.getName().equals(HIDDEN)
                      ? text
                      : header.lookingAt() ? "\n" + header.group(1) : "");
      return listOf(card instanceof Map<?, ?> map ? map.get("configs") : null).stream()
          .filter(Map.class::isInstance)
          .<Map<?, ?>>map(Map.class::cast)
          .toList();
    } catch (YAMLException e) {
      throw new MalformedDataException(
              "its YAML is malformed: " + StringUtils.normalizeSpace(e.getMessage()))
          .within(file.toString());
    }
  }

  private static String nameOf(Map<?, ?> config) {
    return Objects.toString(config.get("config_name"), "default");
  }

  private static List<?> listOf(@Nullable Object value) {
    return (value instanceof List<?> list ? list.stream() : Stream.of(value))
        .filter(Objects::nonNull)
        .toList();
  }

  /** In the library's globs, only two stars reach into folders. */
  private static Pattern patternOf(String glob) {
    if (glob.split("\\*+", -1).length - 1 > MAX_WILDCARDS) {
      throw new MalformedDataException(
          "the card's path '%s' has more than %d wildcards.".formatted(glob, MAX_WILDCARDS));
    }
    return Pattern.compile(
        GLOB_TOKEN
            .matcher(StringUtils.removeStart(glob, "./"))
            .results()
            .map(token -> token.group())
            .map(
                token ->
                    switch (token) {
                      case "**/" -> "(.*/)?";
                      case "*" -> "[^/]*";
                      case "?" -> "[^/]";
                      default ->
                          token.startsWith("**")
                              ? ".*"
                              : token.matches("\\[.+]")
                                  ? token.replace('!', '^')
                                  : Pattern.quote(token);
                    })
            .collect(Collectors.joining()),
        Pattern.DOTALL);
  }
}
