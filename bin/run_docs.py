"""Runs the Python and SQL blocks of the manual in one Spark session, and checks their results.

In an empty folder, with the Python package installed: spark-submit bin/run_docs.py [PAGE...]

The blocks of a page share their variables, and start with only `spark`. The line before a block may be
`<!-- not run: REASON -->` or `<!-- needs tensorflow -->`.
"""

import re
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

import tensorlane

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^(?:<!-- (?P<note>[^\n]*) -->\n)?```(?P<language>python|sql)\n(?P<code>.*?)^```$", re.M | re.S)

Variables = dict[str, Any]


def run(spark: SparkSession, page: Path) -> Variables:
    variables: Variables = {"spark": spark}
    text = page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        note = block["note"] or ""
        if note.startswith("not run: ") or (note == "needs tensorflow" and not find_spec("tensorflow")):
            continue
        if block["language"] == "sql":
            for statement in filter(str.strip, block["code"].split(";\n")):
                spark.sql(statement).collect()
        else:
            # The padding makes a traceback point to the page's own line.
            padding = "\n" * text.count("\n", 0, block.start("code"))
            exec(compile(padding + block["code"], page, "exec"), variables)
    return variables


def equal(actual: object, expected: object) -> None:
    assert actual == expected, f"Expected {expected}, but got {actual}"


def values(rows: DataFrame, column: str) -> list[Any]:
    return [row[0] for row in rows.select(column).collect()]


def lance(spark: SparkSession, path: str) -> DataFrame:
    return spark.read.format("lance").load(path)


def check_quick_start(spark: SparkSession, page: Variables) -> None:
    equal(values(page["nearest"], "id"), [8, 6, 9])


def check_datasets(spark: SparkSession, page: Variables) -> None:
    equal(sorted(values(page["test"], "boxes")), [[[id, 1]] for id in range(90, 100)])


def check_recipes(spark: SparkSession, page: Variables) -> None:
    equal(page["events"].count(), 400)  # The snapshot from after the day that was loaded twice.
    events = lance(spark, "events.lance").collect()
    equal(len(events), 600)
    for event in events:
        equal([round(x * 255) for x in event.embedding], [round(x * 255) for x in page["model"](event.text)])
    equal(lance(spark, "events.lance").schema["embedding"].metadata["arrow.fixed-size-list.size"], 4)

    equal(sorted(values(lance(spark, "unique.lance"), "event_id")), sorted(f"2026-01-01/{id}" for id in range(200)))

    def exported(split: str) -> list[Any]:
        files = sorted(map(str, Path("training-v1", split).glob("*.tfrecord.gz")))
        equal(len(files), 4)
        rows = spark.read.format("tfrecord").load(files).selectExpr("*", "_metadata.file_name AS file").collect()
        rows.sort(key=lambda row: row.file)
        return [(row.event_id, row.user_id, row.embedding, row.label) for row in rows]

    train, test = exported("train"), exported("test")
    equal(sorted(train + test), sorted((row.event_id, row.user_id, row.embedding, row.label) for row in events))
    equal({row[1] for row in train} & {row[1] for row in test}, set())
    equal(len({row[0][:10] for row in train[:30]}), 3)  # The days are shuffled.

    # An empty input deletes its day, and the tag still gives the same shards.
    for shard in Path("incoming/2026-01-01").glob("*.tfrecord"):
        shard.unlink()
    page["load_day"]("2026-01-01")
    equal(lance(spark, "events.lance").count(), 400)
    page["export"]("training-v1", seed=7, shards=4)
    equal(exported("train"), train)


def check_lance(spark: SparkSession, page: Variables) -> None:
    equal((page["first"].count(), page["latest"].count(), lance(spark, "items.lance").count()), (100, 200, 185))
    equal(sorted(values(page["sizes"], "bytes")), [0, 5, 10])
    equal((lance(spark, "nightly.lance").count(), sorted(values(page["added"], "id"))), (8, [5, 6, 7]))


def check_tables(spark: SparkSession, page: Variables) -> None:
    rows = sorted(map(tuple, spark.table("shop.products").collect()))
    equal(rows, [(0, 0, 12), (1, 15, 6), (2, 20, None), (4, 40, None), (9, 90, None)])


def check_maintenance(spark: SparkSession, page: Variables) -> None:
    equal(values(page["table"].history(1), "fragments"), [1])


def check_partitions(spark: SparkSession, page: Variables) -> None:
    equal((page["one_day"].count(), lance(spark, "daily.lance").count()), (10, 70))


def check_streaming(spark: SparkSession, page: Variables) -> None:
    equal((lance(spark, "copy.lance").count(), spark.read.format("tfrecord").load("copied").count()), (100, 100))


def check_vector_search(spark: SparkSession, page: Variables) -> None:
    equal(values(page["nearest"], "id"), [19, 18, 17])
    equal(sorted(values(page["pairs"], "neighbor.id")), [499, 500, 501])
    equal(sorted(values(page["lateral"], "id")), [499, 500, 501])


def check_text_search(spark: SparkSession, page: Variables) -> None:
    equal([values(page[name], "id") for name in ("best", "matching", "both")], [[2, 1], [1], [1, 2]])


def check_indexes(spark: SparkSession, page: Variables) -> None:
    equal(values(page["indexes"], "indexed_percent"), [50, 100])


def check_python(spark: SparkSession, page: Variables) -> None:
    equal(values(page["nearest"], "id"), [8, 6])


def check_training(spark: SparkSession, page: Variables) -> None:
    if find_spec("tensorflow"):
        equal((page["positives"], sum(len(batch["label"]) for batch in page["exported"])), (500, 1000))


CHECKS: dict[str, Callable[[SparkSession, Variables], None]] = {
    "README.md": check_quick_start,
    "datasets.md": check_datasets,
    "recipes.md": check_recipes,
    "lance.md": check_lance,
    "tables.md": check_tables,
    "maintenance.md": check_maintenance,
    "partitions.md": check_partitions,
    "streaming.md": check_streaming,
    "vector-search.md": check_vector_search,
    "text-search.md": check_text_search,
    "indexes.md": check_indexes,
    "python.md": check_python,
    "training.md": check_training,
}


def main(pages: list[Path]) -> None:
    builder = tensorlane.configure(SparkSession.builder).master("local[2]").config("spark.ui.enabled", "false")
    spark = builder.config("spark.sql.shuffle.partitions", "2").config("spark.log.level", "WARN").getOrCreate()
    try:
        for page in pages:
            start = time.monotonic()
            variables = run(spark, page)
            if page.name in CHECKS:
                CHECKS[page.name](spark, variables)
            print(f"{page.name}: {time.monotonic() - start:.1f} s", flush=True)
        print("The examples in the docs ran.")
    finally:
        spark.stop()


if __name__ == "__main__":
    main([Path(page) for page in sys.argv[1:]] or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
