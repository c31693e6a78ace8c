package io.tensorlane.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tensorlane.support.Python;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** With the real TFDS, Hugging Face's datasets and pandas on both ends. */
class PublishedDatasetsTest extends CommandTestBase {
  @Test
  void theirLibrariesReadWhatBecameOfTheirData() throws Exception {
    assumeTrue(Python.isPresent());
    Python.run(folder, "published.py", "make", folder.toString());

    Dataset<Row> robots = read("tfrecord", "robots/1.2.0");
    assertThat(json(robots.where("id = 2").drop("steps/view")))
        .containsExactly(
            "{'file/name':'é2','grid':[[255,255,255],[0,0,0]],'half':1.5,'hash':9223372036854775807,'id':2,'label':0,"
                + "'more/language':['de','de'],'more/translation':['doch','ja'],'objects/box':[[0.0,0.0,0.5,1.0],[0.0,0.0,0.5,1.0]],'objects/label':[2,2],"
                + "'paths':[[[[1,-2],[1,-2]],[]],[]],'sound':[0,1],'steps/action':[[0.0,0.5],[1.0,0.5]],'steps/depth':[[[65535]],[[65535],[65535]]],"
                + "'steps/is_last':[false,true],'steps/seen':[[],[1]],'steps/torque':[[],[[0.1,0.1]]],'words/de':'ja','words/en':'yes','split':'train'}");
    assertThat(robots.schema().apply("steps/seen").metadata().getStringArray("label_names"))
        .containsExactly("cup", "lid");
    succeeds("convert", "~/robots", "~/robots.lance");
    succeeds("convert", "~/robots.lance", "~/back", "--to", "tfds");
    succeeds("verify", "~/back", "--against", "~/robots/1.2.0");

    succeeds("convert", "~/pets", "~/pets.lance");
    succeeds("convert", "~/pets.lance", "~/pets.parquet");
    succeeds("verify", "~/pets.parquet", "--against", "~/pets");
    assertThat(json(read("lance", "pets.lance").where("text = split").groupBy("split").count()))
        .containsExactlyInAnyOrder(
            "{'split':'train','count':3}", "{'split':'unsupervised','count':1}");

    assertThat(succeeds("convert", "~/times.parquet", "~/times.lance").err())
        .contains("'fine'", "nanoseconds");
    assertThat(
            json(
                read("lance", "times.lance")
                    .selectExpr("string(at) at", "unix_micros(utc) utc", "fine")))
        .containsExactly("{'at':'1969-12-31 23:59:59.999999','utc':-1,'fine':-999}", "{}");

    store(
        "SELECT id, IF(id = 0, NULL, 'x') note, array(array(id), array(2L, 3L)) boxes, map('k', array(true)) flags,"
            + " named_struct('day', DATE'1970-01-03') s FROM range(0, 2, 1, 1)",
        "parquet",
        "frame.parquet");
    assertThat(succeeds("convert", "~/frame.parquet", "~/frame", "--to", "tfds").err())
        .contains("empty for a null: note" + System.lineSeparator());
    succeeds("verify", "~/frame", "--against", "~/frame.parquet");
    succeeds(
        "convert", "~/frame.parquet", "~/frame.tfrecord", "--write-option", "recordType=Example");
    storeText("spec.py", succeeds("schema", "~/frame.tfrecord", "--as", "tensorflow").out());

    assertThat(
            Python.run(folder, "published.py", "check", folder.toString())
                .replace('"', '\'')
                .replace(" ", "")
                .lines())
        .containsExactly(
            "[{'boxes':[[0],[2,3]],'flags':{'key':['k'],'value':[[true]]},'id':0,'note':[],'s':{'day':2}},"
                + "{'boxes':[[1],[2,3]],'flags':{'key':['k'],'value':[[true]]},'id':1,'note':['x'],'s':{'day':2}}]",
            "[[[0],[2,3]],[[1],[2,3]]]");
  }
}
