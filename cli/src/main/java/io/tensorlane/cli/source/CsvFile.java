package io.tensorlane.cli.source;

import static java.util.Objects.requireNonNull;

import com.univocity.parsers.csv.CsvFormat;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import io.tensorlane.cli.terminal.Text;
import io.tensorlane.connector.options.Option;
import io.tensorlane.format.DataException;
import io.tensorlane.format.MalformedDataException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Serializable;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.SequenceReader;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.python.PythonUtils;
import org.apache.spark.sql.catalyst.csv.CSVOptions;

/**
 * What a pass over one CSV file finds: its separator, its header and how its columns are spelled.
 * It parses as Spark will, and finds what Spark would pass over in silence or report without a
 * line.
 */
final class CsvFile implements Serializable {
  private static final long serialVersionUID = 1L;
  static final Option<Integer> SKIP_ROWS = Option.integer("skipRows", 0, 10_000).orElse(0);

  private static final int SAMPLE_CHARACTERS = 1 << 16;
  private static final String SEPARATORS = ",;\t|";

  /** Follows the content. A quote that is never closed would swallow it. */
  private static final String END = UUID.randomUUID().toString();

  private static final String TITLE =
      "If a title stands above the header, add --read-option skipRows=N with the number of lines above it.";

  /** The options with which Spark reads it. */
  final TreeMap<String, String> dialect = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** By position. One without a name has no values either. */
  final ArrayList<CsvColumn> columns = new ArrayList<>();

  /** The header, and the rows above it that are not blank lines. */
  int leadingRows;

  /** Whether its first line ends so, and then the breaks inside its values too. */
  boolean hasCrlf;

  /** Empty if it is sound. */
  String fault = "";

  private final String name;
  private long line = 1;
  private boolean isDetected;

  private CsvFile(String name) {
    this.name = name;
  }

  static CsvFile survey(Path path, Map<String, String> options, Configuration hadoop)
      throws IOException {
    CsvFile file = new CsvFile(path.toString());
    file.dialect.putAll(options);
    Charset charset =
        Charset.forName(
            file.dialect.getOrDefault("encoding", file.dialect.getOrDefault("charset", "UTF-8")));
    try (Reader text =
        new BufferedReader(
            new InputStreamReader(DataFile.open(path, hadoop), charset.newDecoder()))) {
      file.read(text);
    } catch (IOException | RuntimeException e) {
      file.fault = file.describe(e, charset);
    }
    return file;
  }

  private String describe(Exception failure, Charset charset) throws IOException {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    String message = String.valueOf(failure.getMessage());
    if (cause instanceof CharacterCodingException) {
      return "%s: it is not %s text. Name its encoding, as in --read-option encoding=windows-1252 or encoding=UTF-16."
          .formatted(name, charset);
    } else if (cause instanceof DataException
        || cause instanceof EOFException
        || cause instanceof org.apache.hadoop.fs.ChecksumException
        || cause instanceof java.util.zip.ZipException) {
      return place() + ": " + cause.getMessage();
    } else if (StringUtils.containsAny(
        message, "Unescaped quote character", "following quoted value")) {
      return place()
          + ": more follows a value's closing quote. If quotes are plain characters in this file, add --read-option quote= to say so.";
    } else if (message.contains("exceeds the maximum number of characters")) {
      return place()
          + ": a value is longer than %s characters. Close its quote, or raise --read-option maxCharsPerColumn."
              .formatted(dialect.get("maxCharsPerColumn"));
    } else if (cause instanceof ArrayIndexOutOfBoundsException) {
      return place()
          + ": the row has too many values. The limit is 20,480, unless --read-option maxColumns raises it.";
    }
    return ExceptionUtils.rethrow(failure);
  }

  private void read(Reader text) throws IOException {
    int skipped = SKIP_ROWS.get(dialect);
    detectDialect(text, skipped);
    String newline = dialect.get("lineSep");
    Map<String, String> parsing = new TreeMap<>(dialect);
    // These are applied here.
    parsing.keySet().removeIf(key -> key.matches("(?i)encoding|charset|(date|timestamp)Format"));
    CSVOptions options = new CSVOptions(PythonUtils.toScalaMap(parsing), false, "UTC");
    CsvParserSettings settings = options.asParserSettings();
    settings.setReadInputOnSeparateThread(false);
    CsvParser parser = new CsvParser(settings);

    parser.beginParsing(new SequenceReader(text, new StringReader(newline + END + newline)));
    List<Spelling> spellings = CsvColumn.spellings(dialect);
    boolean semicolons = options.delimiter().equals(";");
    List<String> header = List.of();
    long headerLine = 0;
    for (String[] row = parser.parseNext();
        !(row != null && row.length == 1 && END.equals(row[0]));
        row = parser.parseNext()) {
      List<String> values =
          Stream.of(requireNonNull(row))
              .map(
                  value ->
                      value == null || StringUtils.chomp(value).equals(options.nullValue())
                          ? ""
                          : value)
              .toList();
      long end = parser.getContext().currentLine();
      line =
          end - values.stream().mapToInt(value -> StringUtils.countMatches(value, newline)).sum();
      if (values.get(values.size() - 1).contains(END)) {
        line++;
        throw new MalformedDataException("a quote is never closed.");
      }
      boolean blank = values.stream().allMatch(String::isBlank);
      if (columns.isEmpty() && (blank || line <= skipped)) {
        leadingRows++;
      } else if (columns.isEmpty() && !"false".equalsIgnoreCase(dialect.get("header"))) {
        leadingRows++;
        requireOneSeparator(values, options.delimiter());
        header = values;
        headerLine = line;
        values.forEach(title -> columns.add(new CsvColumn(title.strip())));
      } else if (!blank) {
        add(values, spellings, semicolons);
      }
      line = end + 1;
    }
    line = headerLine;
    checkHeader(header, spellings);
  }

  private void detectDialect(Reader text, int skipped) throws IOException {
    text.mark(SAMPLE_CHARACTERS);
    char[] start = new char[SAMPLE_CHARACTERS];
    String sample = new String(start, 0, IOUtils.read(text, start));
    text.reset();
    DataFile.requireNoPointer(sample);
    if (StringUtils.left(sample, 4).indexOf('\0') >= 0) {
      throw new CharacterCodingException();
    }
    CsvParserSettings settings = new CsvParserSettings();
    settings.setLineSeparatorDetectionEnabled(true);
    settings.setDelimiterDetectionEnabled(
        true, (name.matches("(?i).*\\.tsv(\\.\\w+)?") ? "\t,;|" : SEPARATORS).toCharArray());
    CsvParser parser = new CsvParser(settings);
    String[] lines = sample.split("\r\n|\r|\n", skipped + 1);
    parser.beginParsing(new StringReader(skipped == 0 ? sample : lines[lines.length - 1]));
    CsvFormat detected = parser.getDetectedFormat();
    parser.stopParsing();
    isDetected = !dialect.containsKey("delimiter") && !dialect.containsKey("sep");
    if (isDetected) {
      dialect.put("sep", detected == null ? "," : detected.getDelimiterString());
    }
    String lineEnd = detected == null ? "\n" : detected.getLineSeparatorString();
    hasCrlf = lineEnd.equals("\r\n");
    // Told of CRLF, the parser would miss the lines that end in LF alone.
    dialect.putIfAbsent("lineSep", hasCrlf ? "\n" : lineEnd);
    Map.of("escape", "\"", "maxCharsPerColumn", "16000000", "unescapedQuoteHandling", "RAISE_ERROR")
        .forEach(dialect::putIfAbsent);
    dialect.putAll(Map.of("multiLine", "true", "mode", "PERMISSIVE"));
  }

  /** As in "Name, first;Age", where the detection takes the comma. */
  private void requireOneSeparator(List<String> header, String separator) {
    if (isDetected
        && separator.equals(",")
        && header.stream().anyMatch(title -> StringUtils.containsAny(title.strip(), ";\t"))) {
      throw new MalformedDataException(
          "the header has commas, and semicolons or tabs too. Name the separator, as in --read-option 'sep=;'.");
    }
  }

  private void add(List<String> values, List<Spelling> spellings, boolean semicolons) {
    if (columns.isEmpty()) {
      IntStream.range(0, values.size())
          .forEach(position -> columns.add(new CsvColumn("_c" + position)));
    }
    for (int i = 0; i < Math.max(values.size(), columns.size()); i++) {
      if (i >= values.size()
          ? !columns.get(i).name.isEmpty()
          : i >= columns.size() && !values.get(i).isBlank()) {
        throw new MalformedDataException(
            "the row has %s, but the header has %d. %s For another separator, add --read-option sep=CHARACTER."
                .formatted(Text.count(values.size(), "value"), columns.size(), TITLE));
      } else if (i < Math.min(values.size(), columns.size()) && !values.get(i).isBlank()) {
        columns.get(i).add(values.get(i), spellings, this::place, semicolons);
      }
    }
  }

  private void checkHeader(List<String> header, List<Spelling> spellings) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<Boolean> fitsAsValue = new ArrayList<>();
    for (int i = 0; i < header.size(); i++) {
      CsvColumn column = columns.get(i);
      String title = header.get(i);
      if (title.isBlank() && !column.isEmpty() && i == 0) {
        // As pandas writes its index.
        columns.set(i, new CsvColumn("_c0").merge(column));
      } else if (title.isBlank() && !column.isEmpty()) {
        throw new MalformedDataException(
            "column %d has values, but no name in the header. %s".formatted(i + 1, TITLE));
      } else if (!title.isBlank() && !column.fitting(spellings).isEmpty()) {
        fitsAsValue.add(
            column.fitting(spellings).stream().anyMatch(spelling -> spelling.parse(title) != null));
      }
    }
    if (!dialect.containsKey("header") && !fitsAsValue.isEmpty() && !fitsAsValue.contains(false)) {
      throw new MalformedDataException(
          "the first row looks like values, not names. Add --read-option header=false, or header=true if they are names.");
    }
    for (String title : header) {
      if (!title.isBlank() && !names.add(title.strip())) {
        throw new MalformedDataException("the header has '%s' twice. Rename one.".formatted(title));
      }
    }
  }

  private String place() {
    return "%s, line %d".formatted(name, line);
  }
}
