"""Finds the installed Spark, and the jar and the Java that it needs."""

import importlib.util
import os
import re
import shutil
import subprocess
from pathlib import Path

JARS = Path(__file__).parent / "jars"


class SetupError(RuntimeError):
    """Tensorlane cannot run with this Spark or Java."""


def spark_home() -> Path:
    if home := os.environ.get("SPARK_HOME"):
        return Path(home)
    package = importlib.util.find_spec("pyspark")
    if package is None or package.origin is None:
        raise SetupError("Tensorlane needs PySpark 3.5 or 4, and none is installed: run pip install pyspark.")
    return Path(package.origin).parent


def fitting_jar() -> Path:
    """The jar for the Spark that PySpark would start, once it is clear that it can start."""
    home = spark_home()
    core = re.search(r"spark-core_(2\.\d+)-(\d+)\.(\d+)", " ".join(jar.name for jar in home.glob("jars/spark-core_*")))
    if core is None:
        raise SetupError(f"There is no Spark in {home}: install pyspark, or correct SPARK_HOME.")
    scala, spark = core[1], (int(core[2]), int(core[3]))
    if spark[0] != 4 and (spark, scala) != ((3, 5), "2.12"):
        raise SetupError(
            f"Tensorlane needs Spark 4, or 3.5 with Scala 2.12, "
            f"but {home} has Spark {core[2]}.{core[3]} with Scala {scala}."
        )
    _require_java(spark)
    jar = next(JARS.glob(f"tensorlane-spark{spark[0]}_*.jar"), None)
    if jar is None:
        raise SetupError(
            f"There is no jar in {JARS}: install the package from a wheel or with pip, and not as editable."
        )
    return jar


def _require_java(spark: tuple[int, int]) -> None:
    home = os.environ.get("JAVA_HOME")
    remedy = "install Java 17 and set JAVA_HOME to it"
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    printed = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr if java else ""
    found = re.search(r'version "(?:1\.)?(\d+)', printed)
    if found is None:
        raise SetupError(f"Spark needs Java, and there is none {f'in {home}' if home else 'on the PATH'}: {remedy}.")
    # Before 4.2, Spark's Hadoop fails on Java 23 with a message that does not say why.
    if int(found[1]) < 17 or (int(found[1]) > 22 and spark < (4, 2)):
        raise SetupError(
            f"Tensorlane on Spark {spark[0]}.{spark[1]} cannot use {java}, which is Java {found[1]}: {remedy}."
        )
