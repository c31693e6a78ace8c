"""A test needs some of PySpark, pylance, TensorFlow and PyTorch, and is skipped where they are missing."""

import os
import sys

import pytest

import tensorlane

os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


def pytest_addoption(parser):
    parser.addoption("--connect", action="store_true", help="use a local Spark Connect server")


@pytest.fixture(scope="session")
def spark(request, tmp_path_factory):
    builder = pytest.importorskip("pyspark.sql").SparkSession.builder
    builder = builder.remote("local[2]") if request.config.getoption("--connect") else builder.master("local[2]")
    folder = tmp_path_factory.mktemp("spark")
    os.chdir(folder)
    for key, value in {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.catalog.ml": "io.tensorlane.connector.lance.LanceCatalog",
        "spark.sql.catalog.ml.root": str(folder / "root"),
    }.items():
        builder.config(key, value)
    session = tensorlane.configure(builder).getOrCreate()
    yield session
    session.stop()
