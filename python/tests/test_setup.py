import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

COMMAND = Path(sys.executable).with_name("tensorlane")

JOB = """
import tensorlane
from pyspark.sql import SparkSession

builder = tensorlane.configure(SparkSession.builder.config("spark.ui.enabled", "false"))
spark = builder.master("local[1]").config("spark.my.setting", "kept").getOrCreate()
assert tensorlane.configure(SparkSession.builder).getOrCreate() is spark
table = tensorlane.LanceTable.for_path(spark, "s.lance")
print(spark.read.format("tfrecord").load("s.tfrecord").count(), table.to_df().count())
for key in ("spark.my.setting", "spark.jars", "spark.sql.extensions"):
    print(spark.conf.get(key))
"""


def run(*command, cwd=None, **variables):
    return subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False)


def test_importing_loads_no_framework():
    code = "import sys, tensorlane; print({'tensorflow', 'torch', 'lance', 'pyspark', 'numpy'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout == "set()\n"


def test_the_command_converts_and_a_job_keeps_its_other_settings(tmp_path):
    for arguments in (["--sample", "s.tfrecord"], ["s.tfrecord", "s.lance", "--conf", "spark.driver.memory=1g"]):
        done = run(COMMAND, "convert", *arguments, cwd=tmp_path)
        assert (done.returncode, "Wrote 1,000 rows" in done.stdout + done.stderr) == (0, True), done.stderr

    zipfile.ZipFile(tmp_path / "theirs.jar", "w").close()
    (tmp_path / "spark-defaults.conf").write_text("spark.sql.extensions com.example.Theirs\n")
    submitted = {"SPARK_CONF_DIR": str(tmp_path), "PYSPARK_SUBMIT_ARGS": "--jars theirs.jar pyspark-shell"}
    done = run(sys.executable, "-c", JOB, cwd=tmp_path, **submitted)
    assert done.returncode == 0, done.stderr
    counts, setting, jars, extensions = done.stdout.splitlines()
    assert (counts, setting) == ("1000 1000", "kept")
    assert [Path(jar).name[:6] for jar in jars.split(",")] == ["theirs", "tensor"]
    assert extensions == "com.example.Theirs,io.tensorlane.connector.lance.LanceExtension"


@pytest.mark.parametrize(
    ("core", "java", "cause"),
    [
        ("2.12-3.4.1", "17.0.1", "has Spark 3.4 with Scala 2.12"),
        ("2.13-3.5.5", "17.0.1", "has Spark 3.5 with Scala 2.13"),
        (None, "17.0.1", "There is no Spark in"),
        ("2.13-4.0.1", None, "Spark needs Java, and there is none"),
        ("2.12-3.5.5", "1.8.0_402", "which is Java 8: install Java 17"),
        ("2.13-4.0.1", "25", "which is Java 25"),
    ],
)
def test_an_unfit_spark_or_java_gets_one_sentence(tmp_path, core, java, cause):
    for folder in ("jars", "bin"):
        (tmp_path / folder).mkdir()
    if core:
        (tmp_path / "jars" / f"spark-core_{core}.jar").touch()
    if java:
        (tmp_path / "bin/java").write_text(f"#!/bin/sh\necho 'openjdk version \"{java}\"' >&2\n")
        (tmp_path / "bin/java").chmod(0o755)
    done = run(COMMAND, "show", "x", SPARK_HOME=str(tmp_path), JAVA_HOME=str(tmp_path))
    assert done.returncode == 1
    assert [cause in line for line in done.stderr.splitlines()] == [True]
