package io.tensorlane.cli.source;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds splits in the names of files and folders, by the rules of Hugging Face's datasets. */
final class SplitNames {
  static final List<String> USUAL = List.of("train", "validation", "test");

  private static final Pattern SHARD =
      Pattern.compile("(?s)data/(\\w+(\\.\\w+)*)-\\d{5}-of-\\d{5}[^/]*\\.[^/]*");
  private static final List<String> KEYWORDS =
      List.of("train|training", "validation|valid|dev|val", "test|testing|eval|evaluation");

  private static final Pattern EXACT = Pattern.compile("(?i)" + String.join("|", KEYWORDS));
  private static final Pattern ANY = word(String.join("|", KEYWORDS));

  private SplitNames() {}

  /** Whether it is named as the Hub's own uploads are. */
  static boolean isShard(DataFile file) {
    return SHARD.matcher(file.relative()).matches();
  }

  /** By the first rule that fits any file. A file may be in two splits, or in none. */
  static Map<String, List<DataFile>> of(List<DataFile> files) {
    Map<String, List<DataFile>> splits =
        new TreeMap<>(
            Comparator.comparing(
                    (String name) -> USUAL.contains(name) ? USUAL.indexOf(name) : USUAL.size())
                .thenComparing(name -> name));
    for (DataFile file : files) {
      Matcher shard = SHARD.matcher(file.relative());
      if (shard.matches()) {
        splits.computeIfAbsent(shard.group(1), any -> new ArrayList<>()).add(file);
      }
    }
    if (splits.isEmpty()) {
      addByKeyword(files, SplitNames::decidingFolders, splits);
    }
    if (splits.isEmpty()) {
      addByKeyword(files, file -> Stream.of(file.name()), splits);
    }
    return splits;
  }

  /** One that is just a split's name outranks the others, such as the label test_tube. */
  private static Stream<String> decidingFolders(DataFile file) {
    List<String> folders =
        file.folders().stream().filter(name -> !FolderLayout.isPartition(name)).toList();
    return folders.stream()
        .filter(EXACT.asMatchPredicate())
        .findFirst()
        .map(Stream::of)
        .orElseGet(folders::stream)
        .map(name -> name + ".");
  }

  /** Whether a folder is named after a split, and so is no label. */
  static boolean namesOne(String folder) {
    return ANY.matcher(folder + ".").find();
  }

  private static void addByKeyword(
      List<DataFile> files,
      Function<DataFile, Stream<String>> names,
      Map<String, List<DataFile>> splits) {
    for (int split = 0; split < USUAL.size(); split++) {
      Pattern word = word(KEYWORDS.get(split));
      List<DataFile> own =
          files.stream().filter(file -> names.apply(file).anyMatch(word.asPredicate())).toList();
      if (!own.isEmpty()) {
        splits.put(USUAL.get(split), own);
      }
    }
  }

  private static Pattern word(String keywords) {
    return Pattern.compile("(?i)(^|[-._ 0-9])(" + keywords + ")[-._ 0-9]");
  }
}
