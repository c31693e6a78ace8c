package io.tensorlane.cli.source;

import static java.util.Objects.requireNonNull;

import io.tensorlane.api.DataFormat;
import io.tensorlane.cli.terminal.Text;
import io.tensorlane.format.Json;
import io.tensorlane.format.MalformedDataException;
import io.tensorlane.format.UnfitDataException;
import io.tensorlane.format.UsageException;
import io.tensorlane.format.tfrecord.TfdsFeatures;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource;

/** Finds the format of a path's files, which of them are data, and the splits that they are in. */
final class Discovery {
  static final String SPLIT = "split";
  static final String FIND_SPLITS = "findSplits";
  static final String CONFIG = "config";

  /** What a repository has beside its data. */
  private static final Pattern OF_REPOSITORY =
      Pattern.compile("(config|dataset_infos?|dataset_dict|state)\\.json|dummy_data\\.zip");

  private static final int MAX_FEATURES_BYTES = 64 << 20;

  private final SparkSession spark;
  private final DataPath path;
  private final Optional<DataFormat> given;
  private final Map<String, String> options;
  private final Consumer<String> notes;

  record Found(DataFormat format, List<Part> parts) {}

  /**
   * The options are the user's. It takes out those that it has applied, and adds those of a card.
   */
  Discovery(
      SparkSession spark,
      DataPath path,
      Optional<DataFormat> given,
      Map<String, String> options,
      Consumer<String> notes) {
    this.spark = spark;
    this.path = path;
    this.given = given;
    this.options = options;
    this.notes = notes;
  }

  Found find(FolderLayout layout) throws IOException {
    boolean isFolder = path.exists() && path.roots().get(0).isDirectory();
    Optional<DatasetCard> card =
        isFolder
            ? DatasetCard.in(
                path.fileSystem(), path.qualified(), Optional.ofNullable(options.remove(CONFIG)))
            : Optional.empty();
    card.flatMap(DatasetCard::separator)
        .filter(any -> !options.containsKey("delimiter"))
        .ifPresent(separator -> options.putIfAbsent("sep", separator));
    List<DataFile> listed = wanted(layout, card);
    DataFile.Kind kind = commonest(listed, card);
    if (isFolder
        && (listed.isEmpty()
            || listed.stream().anyMatch(file -> file.kind().isMedia())
            || given.equals(Optional.of(DataFormat.FILES)))) {
      List<DataFile> all = wanted(FolderLayout.withUnderscores(path), card);
      if (given.map(DataFormat.FILES::equals).orElse(commonest(all, card).isMedia())) {
        listed = all;
        kind = commonest(all, card);
      }
    }
    DataFormat format = formatOf(kind, listed);
    boolean byKind = card.isPresent() || format == DataFormat.CSV || format == DataFormat.FILES;
    if (card.isEmpty() && given.isEmpty() && byKind) {
      requireNoShards(listed, format);
    }
    if (format == DataFormat.TFRECORD && isTfds(listed)) {
      return new Found(format, List.of(whole(layout, listed)));
    }
    List<DataFile> data = dataAmong(listed, kind, format, byKind);
    Map<String, List<DataFile>> splits =
        (path.exists() && !isFolder) ? Map.of() : splitsOf(data, card, byKind);
    Set<DataFile> read =
        new HashSet<>(
            splits.isEmpty() ? data : splits.values().stream().flatMap(List::stream).toList());
    List<DataFile> left =
        listed.stream().filter(file -> !read.contains(file) && !isAside(file, format)).toList();
    if (!left.isEmpty()) {
      notes.accept(
          "warning: %s left out, being of another kind or in no split: %s%s"
              .formatted(
                  Text.count(left.size(), "file"),
                  left.stream().limit(3).map(DataFile::relative).collect(Collectors.joining(", ")),
                  left.size() > 3 ? ", ..." : ""));
    }
    if (splits.isEmpty()) {
      return new Found(
          format, List.of(byKind && !data.isEmpty() ? Part.of("", data) : whole(layout, data)));
    }
    return new Found(
        format,
        chosen(splits).stream()
            .map(name -> Part.of(name, requireNonNull(splits.get(name))))
            .toList());
  }

  private List<DataFile> wanted(FolderLayout layout, Optional<DatasetCard> card)
      throws IOException {
    PathFilter filter = new GlobFilter(options.getOrDefault("pathGlobFilter", "*"));
    boolean flat = "false".equalsIgnoreCase(options.get(Part.RECURSIVE));
    List<DataFile> files =
        layout.files().stream()
            .filter(
                file ->
                    filter.accept(file.path())
                        && !(flat && !file.folders().stream().allMatch(FolderLayout::isPartition)))
            .toList();
    return card.map(own -> own.inDataFolder(files)).orElse(files);
  }

  /** Among the files of splits if there are any, as the pictures of a card are in none. */
  private DataFile.Kind commonest(List<DataFile> files, Optional<DatasetCard> card) {
    List<DataFile> data =
        files.stream()
            .filter(
                file ->
                    file.kind() != DataFile.Kind.NOTE
                        && !OF_REPOSITORY.matcher(file.name()).matches())
            .toList();
    if (data.stream().anyMatch(file -> file.kind().isMedia())) {
      data = data.stream().filter(file -> !MediaFiles.isMetadata(file)).toList();
    }
    List<DataFile> all = data;
    List<DataFile> inSplits =
        card.map(own -> named(all, own)).orElse(Map.of()).values().stream()
            .flatMap(List::stream)
            .toList();
    Map<DataFile.Kind, Long> counts =
        (inSplits.isEmpty() ? all : inSplits)
            .stream()
                .collect(
                    Collectors.groupingBy(DataFile::kind, TreeMap::new, Collectors.counting()));
    given.ifPresent(format -> counts.keySet().removeIf(kind -> !suits(kind, format)));
    return counts.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(DataFile.Kind.OTHER);
  }

  private static Map<String, List<DataFile>> named(List<DataFile> files, DatasetCard card) {
    Map<String, List<DataFile>> splits = card.splitsOf(files);
    return splits.isEmpty() ? SplitNames.of(files) : splits;
  }

  private static boolean suits(DataFile.Kind kind, DataFormat format) {
    return format == DataFormat.FILES ? kind.isMedia() : kind.name().equals(format.name());
  }

  private DataFormat formatOf(DataFile.Kind kind, List<DataFile> files) throws IOException {
    if (given.isPresent()) {
      return given.get();
    } else if (kind == DataFile.Kind.ARROW) {
      throw new UsageException(
          "%s holds Arrow files, as save_to_disk writes them. Save the dataset with to_parquet."
              .formatted(path));
    } else if (kind.isMedia()) {
      return DataFormat.FILES;
    }
    Optional<DataFile> first =
        files.stream()
            .filter(file -> file.kind() == kind && file.status().getLen() > 0)
            .findFirst();
    Optional<DataFormat> ofFirst =
        first.isEmpty()
            ? Optional.empty()
            : DataFormat.detect(spark, first.get().path().toString(), options);
    if (kind == DataFile.Kind.CSV) {
      return ofFirst.filter(format -> format != DataFormat.JSON).orElse(DataFormat.CSV);
    }
    Optional<DataFormat> ofAll =
        ofFirst.filter(format -> kind == DataFile.Kind.PARQUET).isPresent()
            ? ofFirst
            : DataFormat.detect(spark, path.forSpark(), options);
    // The TFRecord source is the one that says what an unknown file looks like.
    DataFormat format =
        ofAll.orElse(kind == DataFile.Kind.JSON ? DataFormat.JSON : DataFormat.TFRECORD);
    if (format == DataFormat.LANCE) {
      throw new UsageException(
          "%s holds Lance tables, but is not one. Give one table's own folder.".formatted(path));
    }
    return format;
  }

  /** They may well be the data, and the others their labels. */
  private void requireNoShards(List<DataFile> files, DataFormat format) {
    for (DataFile file : files) {
      boolean isShard =
          file.kind() == DataFile.Kind.PARQUET
              || (file.kind() == DataFile.Kind.OTHER && file.name().contains("tfrecord"));
      if (isShard
          && !isAside(file, format)
          && files.stream().anyMatch(other -> suits(other.kind(), format))) {
        throw new UsageException(
            "%s holds %s beside files of another kind. Give a glob, or add --from %s for the others."
                .formatted(path, file.relative(), format.shortName()));
      }
    }
  }

  private boolean isTfds(List<DataFile> files) throws IOException {
    if (files.isEmpty() || "false".equalsIgnoreCase(options.get("storedSchema"))) {
      return false;
    }
    Path features =
        files.stream()
            .filter(file -> file.name().equals("features.json"))
            .map(DataFile::path)
            .findFirst()
            .orElseGet(() -> new Path(files.get(0).path().getParent(), "features.json"));
    if (!path.fileSystem().exists(features)) {
      return false;
    }
    try (InputStream in = path.fileSystem().open(features)) {
      return TfdsFeatures.isOne(Json.parse(in.readNBytes(MAX_FEATURES_BYTES)));
    } catch (MalformedDataException reportedByTheDataSource) {
      return true;
    }
  }

  /**
   * Without a card, a stray file among TFRecord, Parquet or JSON files is kept, and so reported.
   */
  private static List<DataFile> dataAmong(
      List<DataFile> files, DataFile.Kind kind, DataFormat format, boolean byKind) {
    if (!byKind) {
      return files.stream()
          .filter(file -> format != DataFormat.TFRECORD || !isAside(file, format))
          .toList();
    }
    List<DataFile> data = files.stream().filter(file -> !isAside(file, format)).toList();
    boolean anyKind =
        kind == DataFile.Kind.OTHER && (format == DataFormat.CSV || format == DataFormat.FILES);
    return anyKind
        ? files.stream().filter(file -> !file.name().equals("README.md")).toList()
        : data.stream().filter(file -> file.kind() == kind).toList();
  }

  private static boolean isAside(DataFile file, DataFormat format) {
    return file.name()
            .matches("(?is:.*\\.(md|idx|pbtxt|labels\\.txt))|features\\.json|" + DataFile.LICENSE)
        || OF_REPOSITORY.matcher(file.name()).matches()
        || (format == DataFormat.FILES && MediaFiles.isMetadata(file));
  }

  /** Empty where names do not clearly tell. */
  private Map<String, List<DataFile>> splitsOf(
      List<DataFile> data, Optional<DatasetCard> card, boolean mayLeaveOut) {
    Map<String, List<DataFile>> stated = card.map(own -> own.splitsOf(data)).orElse(Map.of());
    if (!stated.isEmpty()) {
      return stated;
    } else if ("false".equalsIgnoreCase(options.get(FIND_SPLITS))) {
      return Map.of();
    }
    Map<String, List<DataFile>> splits = SplitNames.of(data);
    List<DataFile> named = splits.values().stream().flatMap(List::stream).toList();
    // A class such as test_tube, or a file such as ab_test.csv, makes no split.
    boolean ofHub = named.stream().anyMatch(SplitNames::isShard);
    boolean mostly = ofHub || (splits.size() > 1 && 2 * named.size() >= data.size());
    boolean clear =
        new HashSet<>(named).size() == named.size()
            && (named.size() == data.size() || (mayLeaveOut && mostly));
    if (!splits.isEmpty() && !clear) {
      notes.accept(
          "warning: some files are named after the splits %s, but not each after one, so all are read as one set. To read only some, give a glob."
              .formatted(splits.keySet()));
    } else if (!splits.isEmpty()
        && (splits.size() > 1 || ofHub || card.isPresent() || options.containsKey(SPLIT))) {
      return splits;
    }
    return card.isPresent() && splits.isEmpty() && !data.isEmpty()
        ? Map.of("train", data)
        : Map.of();
  }

  private List<String> chosen(Map<String, List<DataFile>> splits) {
    List<String> names =
        Optional.ofNullable(options.remove(SPLIT))
            .map(list -> Stream.of(list.strip().split("\\s*[,+]\\s*", -1)).distinct().toList())
            .orElse(List.copyOf(splits.keySet()));
    for (String name : names) {
      if (!splits.containsKey(name)) {
        throw new UsageException(
            "%s has no split '%s'. It has %s.".formatted(path, name, splits.keySet()));
      } else if (splits.getOrDefault(name, List.of()).isEmpty()) {
        throw new UnfitDataException(
                "its card has the split '%s', but no data file is at that split's paths. Fetch them, or choose others with --read-option split=NAMES."
                    .formatted(name))
            .within(path.toString());
      }
    }
    return names;
  }

  /**
   * Spark lists the path itself. It would skip plain folders, or the files beside partitions, in
   * silence.
   */
  private Part whole(FolderLayout layout, List<DataFile> files) throws IOException {
    Map<String, String> needed =
        new HashMap<>(Map.of(DataSource.GLOB_PATHS_KEY(), String.valueOf(!path.exists())));
    if (options.containsKey(Part.RECURSIVE)) {
      return new Part("", files, List.of(path.forSpark()), needed);
    } else if (!layout.isPartitioned()) {
      needed.put(Part.RECURSIVE, String.valueOf(layout.hasPlainFolders()));
    } else if (layout.hasPlainFolders() || layout.partitionings().size() > 1) {
      throw new UsageException(
          "%s mixes partitions such as day=1 with other files or folders. Give each part by itself, or add --read-option %s=true to read all files without the partitions' columns."
              .formatted(path, Part.RECURSIVE));
    } else if (!path.exists()) {
      needed.put("basePath", layout.base().toString());
    }
    return new Part("", files, List.of(path.forSpark()), needed);
  }
}
