"""What DeltaRsFeaturesIT has delta-rs do: features.py FOLDER (list | read | carry_on | write FEATURE NAME)."""

import sys
from contextlib import suppress
from datetime import datetime
from shutil import copytree
from tempfile import TemporaryDirectory

import pyarrow
from deltalake import DeltaTable, Field, QueryBuilder, Schema, TableFeatures, write_deltalake
from deltalake.exceptions import DeltaError

folder, action, *more = sys.argv[1:]


def write(feature, name):
    rows = {"rider_id": ["A", "B", "C"], "name": [name, "Bob", "Cy"], "n": [1, 2, 2]}
    configuration = {
        "AppendOnly": {"delta.appendOnly": "true"},
        "ChangeDataFeed": {"delta.enableChangeDataFeed": "true"},
        "DeletionVectors": {"delta.enableDeletionVectors": "true"},
    }.get(feature)
    if feature == "TimestampWithoutTimezone":
        rows["seen"] = [datetime(2026, 1, 2, 3, 4, 5, 123456)] * 3
    if feature == "GeneratedColumns":
        plain = [Field("rider_id", "string"), Field("name", "string"), Field("n", "long")]
        DeltaTable.create(folder, Schema([*plain, Field("twice", "long", metadata={"delta.generationExpression": "n * 2"})]))
    write_deltalake(folder, pyarrow.table(rows), mode="append", configuration=configuration,
                    partition_by=["n"] if feature == "Partitioned" else None)
    table = DeltaTable(folder)
    if feature == "CheckConstraints":
        table.alter.add_constraint({"named": "name IS NOT NULL"})
    elif feature == "ChangeDataFeed":
        table.update({"n": "n + 1"})
    elif feature == "Partitioned":
        table.create_checkpoint()
    elif not configuration and feature not in ("TimestampWithoutTimezone", "GeneratedColumns"):
        table.alter.add_feature(getattr(TableFeatures, feature), allow_protocol_versions_increase=True)
    with TemporaryDirectory() as copy, suppress(DeltaError):
        copytree(folder, copy, dirs_exist_ok=True)
        write_deltalake(copy, pyarrow.table(rows), mode="append")
        print("takes appends")


def read():
    query = QueryBuilder().register("t", DeltaTable(folder))
    for row in pyarrow.table(query.execute("select * from t").read_all()).to_pylist():
        print(*row.values())


def carry_on():
    """Appends the table's rows again, vacuums it, and counts."""
    def rows():
        return pyarrow.table(QueryBuilder().register("t", DeltaTable(folder)).execute("select * from t").read_all())

    write_deltalake(folder, rows(), mode="append")
    DeltaTable(folder).vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False, full=True)
    print(rows().num_rows, "rows")


def features():
    print(*(name for name in dir(TableFeatures) if not name.startswith("_")), sep="\n")


{"write": write, "read": read, "carry_on": carry_on, "list": features}[action](*more)
