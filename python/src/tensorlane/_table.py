"""A Lance table in PySpark. Every method is SQL, so Spark Connect needs nothing more."""

from __future__ import annotations

import json
import os
import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, SupportsFloat

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

Vector = Iterable[SupportsFloat]


class LanceTable:
    """Each call works on the version that is then the latest.

    Keyword options are the named arguments of the SQL procedure or function of the same name.
    """

    def __init__(self, spark: SparkSession, *, name: str, path: str | None = None, branch: str = "main") -> None:
        """Use `for_path` or `for_name`."""
        self._spark = spark
        self._main = (name, path)
        # Spark takes lance.`PATH` in IDENTIFIER for a query on files, unless a branch follows.
        self._name = name if branch == "main" and path is None else f"{name}.{_quoted('branch_' + branch)}"
        # In a name, Spark would replace a path's ${...}.
        self._argument = self._name if path is None else path if branch == "main" else f"{path}/tree/{branch}"

    @classmethod
    def for_path(cls, spark: SparkSession, path: str | os.PathLike[str]) -> LanceTable:
        """The table in a folder."""
        text = os.fspath(path)
        # Without a slash it could be the name of a table.
        detail = cls(spark, name="", path=text if "/" in text else f"./{text}").detail().collect()[0]
        branch = detail["branch"]
        main = detail["location"] if branch == "main" else detail["location"].removesuffix(f"/tree/{branch}")
        return cls(spark, name=f"lance.{_quoted(main)}", path=main, branch=branch)

    @classmethod
    def for_name(cls, spark: SparkSession, name: str) -> LanceTable:
        """A table by its name in SQL."""
        # A later USE must not make it another table.
        found = spark.catalog.getTable(name)
        parts = [found.catalog, *(found.namespace or ()), found.name]
        table = cls(spark, name=".".join(_quoted(part) for part in parts if part))
        table.detail()
        return table

    def to_df(self) -> DataFrame:
        """The table's rows."""
        return self._spark.sql("SELECT * FROM IDENTIFIER(:name)", {"name": self._name})

    def version(self) -> int:
        """The latest version's number."""
        return int(self.detail().collect()[0]["version"])

    def detail(self) -> DataFrame:
        """One row with the table's place, size, partition columns and properties."""
        return self._call("detail")

    def partitions(self) -> DataFrame:
        """A row for each partition."""
        return self._call("show_partitions")

    def history(self, limit: int | None = None) -> DataFrame:
        """The versions, the newest first."""
        return self._call("history", limit=limit)

    def restore(self, version: int | str | None = None, *, timestamp: datetime | str | None = None) -> DataFrame:
        """Commits an earlier version as a new one: by its number or tag, or the one that was current at a time."""
        when = timestamp.astimezone().isoformat() if isinstance(timestamp, datetime) else timestamp
        return self._call("restore", version=_text(version), timestamp=when)

    def optimize(self, **options: Any) -> DataFrame:
        """Compacts small fragments and deleted rows, and updates the indexes."""
        return self._call("optimize", **options)

    def vacuum(self, retain_hours: float | None = None, **options: Any) -> DataFrame:
        """Removes the untagged versions that were replaced longer ago, by default 7 days, and their files."""
        return self._call("vacuum", retain_hours=retain_hours, **options)

    def tags(self) -> DataFrame:
        """All tags, with their branches and versions."""
        return self._call("show_tags")

    def create_tag(self, tag: str, version: int | str | None = None, **options: Any) -> DataFrame:
        """Names a version, by default the latest, which a vacuum then keeps."""
        return self._call("create_tag", tag=tag, version=_text(version), **options)

    def delete_tag(self, tag: str, **options: Any) -> DataFrame:
        """Removes a tag, and leaves its version to the next vacuum."""
        return self._call("delete_tag", tag=tag, **options)

    def branches(self) -> DataFrame:
        """All branches but main, with where each starts."""
        return self._call("show_branches")

    def branch(self, branch: str) -> LanceTable:
        """The same table on a branch."""
        known = ["main", *(row["name"] for row in self.branches().collect())]
        if branch not in known:
            raise ValueError(f"The table has no branch {branch!r}. It has {known}.")
        return LanceTable(self._spark, name=self._main[0], path=self._main[1], branch=branch)

    def create_branch(self, branch: str, version: int | str | None = None, **options: Any) -> DataFrame:
        """Starts a branch at a version, by default the latest. It copies no data."""
        return self._call("create_branch", branch=branch, version=_text(version), **options)

    def drop_branch(self, branch: str, **options: Any) -> DataFrame:
        """Removes a branch and its own files."""
        return self._call("drop_branch", branch=branch, **options)

    def indexes(self) -> DataFrame:
        """A row for each index, with the rows that it covers and its size."""
        return self._call("show_indexes")

    def create_index(self, column: str, index_type: str, **options: Any) -> DataFrame:
        """Builds an index on the executors, such as `IVF_PQ`, `INVERTED` or `BTREE`."""
        return self._call("create_index", column=column, index_type=index_type, **options)

    def refresh_index(self, name: str, **options: Any) -> DataFrame:
        """Adds to an index the fragments that it lacks."""
        return self._call("refresh_index", name=name, **options)

    def drop_index(self, name: str) -> DataFrame:
        """Removes an index, and leaves its files to a vacuum."""
        return self._call("drop_index", name=name)

    def add_columns(self, source: DataFrame, key: str | None = None, **options: Any) -> DataFrame:
        """Adds a DataFrame's other columns, matching rows by `key` or by `_rowaddr`. It rewrites no other column."""
        return self._write_columns("add_columns", source, key=key, **options)

    def update_columns(self, source: DataFrame, key: str | None = None, **options: Any) -> DataFrame:
        """Gives columns a DataFrame's values, matching rows by `key` or by `_rowaddr`. It rewrites no other column."""
        return self._write_columns("update_columns", source, key=key, **options)

    def vector_search(self, query_vector: Vector, num_results: int | None = None, **options: Any) -> DataFrame:
        """The nearest rows, in order, with the added column `_distance`."""
        return self._search("vector_search", query_vector=_numbers(query_vector), num_results=num_results, **options)

    def search(self, query: str, num_results: int | None = None, **options: Any) -> DataFrame:
        """The rows that match the words best, in order, with the added column `_score`."""
        return self._search("search", query=query, num_results=num_results, **options)

    def hybrid_search(
        self, query_vector: Vector, query: str, num_results: int | None = None, **options: Any
    ) -> DataFrame:
        """The best rows of both searches, in the order of the added column `_relevance_score`."""
        vector = _numbers(query_vector)
        return self._search("hybrid_search", query_vector=vector, query=query, num_results=num_results, **options)

    def nearest_join(
        self, queries: DataFrame, query_column: str, num_results: int | None = None, **options: Any
    ) -> DataFrame:
        """A row for each query and neighbour: the query's columns, the struct `neighbor`, and `_distance`."""
        arguments, values = self._arguments(num_results=num_results, **options)
        vector, found = "__tensorlane_vector", "__tensorlane_found"
        pairs = self._spark.sql(
            f"SELECT q.*, struct(n.*) AS {found} "
            f"FROM {{queries}} q, LATERAL vector_search(query_vector => q.{vector}, {arguments}) n",
            values,
            queries=queries.withColumn(
                vector, queries[_quoted(query_column) if query_column in queries.columns else query_column]
            ),
        )
        neighbor, distance = pairs[found].dropFields("_distance"), pairs[found]["_distance"]
        return pairs.select("*", neighbor.alias("neighbor"), distance.alias("_distance")).drop(vector, found)

    def _write_columns(self, procedure: str, rows: DataFrame, /, **options: Any) -> DataFrame:
        view = f"tensorlane_{uuid.uuid4().hex}"
        # Dropping a view of the DataFrame itself would uncache that.
        rows.where("true").createTempView(view)
        try:
            return self._call(procedure, source=view, **options)
        finally:
            self._spark.catalog.dropTempView(view)

    def _call(self, procedure: str, /, **options: Any) -> DataFrame:
        # A procedure takes several names as one text.
        texts = {
            key: ",".join(map(_quoted, value)) for key, value in options.items() if isinstance(value, list | tuple)
        }
        arguments, values = self._arguments(**options | texts)
        return self._spark.sql(f"CALL lance.system.{procedure}({arguments})", values)

    def _search(self, function: str, /, **options: Any) -> DataFrame:
        arguments, values = self._arguments(**options)
        return self._spark.sql(f"SELECT * FROM {function}({arguments})", values)

    def _arguments(self, /, **options: Any) -> tuple[str, dict[str, Any]]:
        """SQL for named arguments, and the values of its parameters."""
        arguments, values = ["table => :table"], {"table": self._argument}
        for key, value in options.items():
            if not (key.isascii() and key.isidentifier()):
                raise TypeError(f"There is no option {key!r}.")
            parameter = f"p{len(values)}"
            value = value.tolist() if hasattr(value, "tolist") else value
            if isinstance(value, list | tuple):
                # Spark 3.5 takes no array as a parameter, and one text is faster to send.
                element = "DOUBLE" if key == "query_vector" else "STRING"
                arguments.append(f"`{key}` => from_json(:{parameter}, 'ARRAY<{element}>')")
                values[parameter] = json.dumps(value)
            elif value is not None:
                arguments.append(f"`{key}` => :{parameter}")
                values[parameter] = value
        return ", ".join(arguments), values


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _text(version: int | str | None) -> str | None:
    return None if version is None else str(version)


def _numbers(vector: Vector) -> list[float]:
    if isinstance(vector, str | bytes) or getattr(vector, "ndim", 1) != 1:
        raise TypeError("query_vector must be one vector of numbers. To search for many, use nearest_join.")
    return [float(number) for number in vector]
