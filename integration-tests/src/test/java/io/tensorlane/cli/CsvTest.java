package io.tensorlane.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tensorlane.serializer.framing.Compressors;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest extends CommandTestBase {
  private static final String CLEAN =
      "id,zip,price,day,note\n1,007,1.5,2024-01-31,\"a, \"\"b\"\"\nc\\\"\n2,120,,2024-02-01,é\n";
  private static final List<String> TABLE =
      List.of(
          "{'id':1,'zip':'007','price':1.5,'day':'2024-01-31','note':'a, \\'b\\'\\nc\\\\'}",
          "{'id':2,'zip':'120','day':'2024-02-01','note':'é'}");

  static Stream<Arguments> saved() {
    String semicolons = CLEAN.replaceAll(",(?! )", ";");
    return Stream.of(
        Arguments.of("a.csv", CLEAN, ""),
        Arguments.of(
            "a.csv",
            CLEAN.replace("note\n", "note\r\n").replace("120,,", "120,NA,"),
            "nullValue=NA"),
        Arguments.of("A.CSV", "\uFEFF" + semicolons.replace("\n", "\r\n"), ""),
        Arguments.of("a.tsv", CLEAN.replaceAll(",(?! )", "\t").strip(), ""),
        Arguments.of(
            "a.csv",
            "\n,,,,\n" + CLEAN.replace("\n2", "\r\n\n,,,,\n  \n2").replace("é\n", "é\r\n"),
            ""),
        Arguments.of(
            "a.csv",
            CLEAN
                .replace("note", " note ,")
                .replace("2024-01-31", "31/01/2024")
                .replace("2024-02-01", "1/2/2024"),
            ""),
        Arguments.of(
            "a.csv",
            "Sales, so far\n\n" + semicolons.replace("1.5", "1,5"),
            "skipRows=1 decimal=,"));
  }

  @ParameterizedTest
  @MethodSource("saved")
  void aFileAsPeopleSaveItIsTheCleanTable(String name, String text, String options)
      throws IOException {
    Files.writeString(folder.resolve(name), text);
    assertThat(converted(name, options)).isEqualTo(TABLE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      Sales~a,b~1,2           | line 2: the row has 2 values  | skipRows=1          | {'a':1,'b':2}
      Sales,~a,b~1,2          | line 1: column 2 has values   | skipRows=1          | {'a':1,'b':2}
      a;b~1;1.234,5           | line 2: column 'b': '1.234,5' | decimal=,           | {'a':1,'b':1234.5}
      a;b~1;1.234             | decimal comma                 | decimal=.           | {'a':1,'b':1.234}
      a,b~1,"8,20"            | decimal comma                 | textColumns=b       | {'a':1,'b':'8,20'}
      a,b~1,01/02/2024        | the day or the month first    | dateFormat=M/d/yyyy | {'a':1,'b':'2024-01-02'}
      a,b~1,31/12/24          | century                       | dateFormat=d/M/yy   | {'a':1,'b':'2024-12-31'}
      a,b~1,é                 | not UTF-8                     | encoding=windows-1252 | {'a':1,'b':'é'}
      a, b;c~x, y;1           | semicolons or tabs too        | sep=;               | {'a, b':'x, y','c':1}
      1,x~2,y                 | line 1: the first row         | header=false        | {'_c0':1,'_c1':'x'}
      a,b~1,"Hi" she said     | line 2: more follows          | quote=              | {'a':1,'b':'\\'Hi\\' she said'}
      """)
  void whatIsAmbiguousNamesItsCauseAndItsOption(
      String text, String cause, String option, String row) throws IOException {
    Files.writeString(
        folder.resolve("a.csv"), text.replace('~', '\n'), StandardCharsets.ISO_8859_1);
    assertThat(fails(1, "convert", "~/a.csv", "~/out.parquet"))
        .contains("a.csv", cause, option.replaceFirst("=.*", "="));
    assertThat(folder.resolve("out.parquet")).doesNotExist();
    assertThat(converted("a.csv", option)).first().isEqualTo(row);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a.csv   | a,b~1,"x~y"~~2,"open~3,z                     | line 5: a quote is never closed
      a.csv   | a,b~1,x~2                                    | line 3: the row has 1 value
      a.csv   | a,A~x,y                                      | has 'A' twice
      a.csv   | version https://git-lfs.github.com/spec/v1~x | Git LFS
      a.jsonl | {"a": 1}~~{"a": 2~{"a": 3}                   | line 3: the JSON is malformed
      a.jsonl | oops~{"a": 1}                                | line 1: the JSON is malformed
      """)
  void aBrokenFileIsReportedWithItsLine(String name, String text, String cause) throws IOException {
    Files.writeString(folder.resolve(name), text.replace('~', '\n'));
    for (String command : List.of("show", "verify")) {
      assertThat(fails(1, command, "~/" + name, "--conf", "spark.sql.files.maxPartitionBytes=7"))
          .contains(name, cause)
          .doesNotContain("TFRecord");
    }
  }

  @ParameterizedTest
  @CsvSource({"a.csv.gz, longer than 16000000", "a.jsonl.gz, longer than 128 MB"})
  void aLinePastTheLimitIsRefused(String name, String cause) throws IOException {
    try (OutputStream out = Compressors.gzip(Files.newOutputStream(folder.resolve(name)), 1, 0)) {
      out.write("{\"a\":1}\n".getBytes(UTF_8));
      for (int i = 0; i < 129; i++) {
        out.write(" ".repeat(1 << 20).getBytes(UTF_8));
      }
    }
    assertThat(fails(1, "schema", "~/" + name)).contains("line 2", cause);
  }

  @Test
  void aStrayValueAmongNumbersIsNamed() throws IOException {
    storeText("a.csv", "n", "1", "2", "Total");
    assertThat(succeeds("show", "~/a.csv").err())
        .contains("'n' is read as text", "'Total'", "line 4");
  }

  @Test
  void noValueIsChangedToFitAType() throws IOException {
    storeText(
        "a.csv",
        "big,mixed,phone,at,zoned",
        "99999999999999999999,1.5,+49,2024-01-31 10:00,2024-01-31T10:00:00.5Z",
        "1,9007199254740993,7,2024-02-01,");
    assertThat(succeeds("schema", "~/a.csv", "--as", "ddl").out().strip())
        .isEqualTo("big STRING,mixed STRING,phone STRING,at TIMESTAMP_NTZ,zoned TIMESTAMP");
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.tsv.gz", "out.jsonl"})
  @Tag("smoke")
  void textThatWeWriteReadsBackTheSame(String name) throws IOException {
    store(
        "SELECT id, id % 2 part, text `=name`, array(text) list, binary(repeat(text, 50)) bytes, TIMESTAMP'2024-01-31 10:00:00.000001' at FROM VALUES"
            + " (1, '=1+1'), (2, '\\'@x'), (3, ' a,\"b\"\\n'), (-4, '-4') AS t(id, text)",
        "parquet", "in.parquet");
    succeeds("convert", "~/in.parquet", "~/" + name, "--partition-by", "part");
    succeeds(
        "verify",
        "~/" + name,
        "--schema",
        read("parquet", "in.parquet").schema().toDDL(),
        "--against",
        "~/in.parquet");
    if (name.equals("out.csv")) {
      Dataset<Row> cells =
          spark
              .read()
              .options(Map.of("header", "true", "multiLine", "true", "escape", "\""))
              .csv(path(name));
      assertThat(cells.select("'=name").as(Encoders.STRING()).collectAsList())
          .containsExactlyInAnyOrder("'=1+1", "''@x", " a,\"b\"\n", "-4");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a, a b"})
  void aRowOfNullsThatWeWriteStaysARow(String columns) {
    store("SELECT %s FROM VALUES (1), (NULL) AS t(a)".formatted(columns), "parquet", "in");
    succeeds("convert", "~/in", "~/out.csv");
    assertThat(succeeds("verify", "~/out.csv", "--against", "~/in").out())
        .contains("the same 2 rows");
  }

  private List<String> converted(String name, String options) {
    succeeds(
        Stream.concat(
                Stream.of("convert", "~/" + name, "~/out.parquet"),
                Stream.of(options.split(" "))
                    .filter(option -> !option.isEmpty())
                    .map(option -> "--read-option=" + option))
            .toArray(String[]::new));
    return json(read("parquet", "out.parquet"));
  }
}
