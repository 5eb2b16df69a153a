"""What ParquetWritersIT has other libraries do: writers.py (write NAME | read FILTERS) FOLDER...

A folder's name says how its one file is written. `read` prints the riders that each reader finds with each filter.
"""

import shutil
import sys
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow
import pyarrow.compute
import pyarrow.parquet
from deltalake import ColumnProperties, BloomFilterProperties, DeltaTable, QueryBuilder, WriterProperties
from deltalake import convert_to_deltalake, write_deltalake

action, argument, *folders = sys.argv[1:]
OLD_FILES = Path(__file__).parent.parent / "parquet"
PYARROW = {
    "plain": {},
    "indexed": dict(write_page_index=True, data_page_version="2.0", compression="zstd",
                    sorting_columns=[pyarrow.parquet.SortingColumn(1)]),
    "bare": dict(write_statistics=False, use_dictionary=False, compression="lz4", store_schema=False,
                 use_deprecated_int96_timestamps=True),
}


def riders():
    return pyarrow.table({
        "rider_id": ["A", "B", "C", "D"],
        "name": [argument, "Bob", "Cy", "Di"],
        "n": [1, -2, 3, 4],
        "x": [0.5, -0.0, 2.5, float("nan")],
        "city": ["Hull", "Åre", "York" * 60_000, None],
        "price": pyarrow.array([Decimal(7), Decimal(0), Decimal("0.00000001"), Decimal(100)], pyarrow.decimal128(30, 8)),
        "seen": [datetime(2026, 1, day, 0, 0, 0, 123456, timezone.utc) for day in (1, 2, 3, 4)],
        "nothing": pyarrow.array([None] * 4, pyarrow.string()),
        "tags": [["a"], [], None, ["b", None]],
    })


def write(folder):
    writer = folder.name.removesuffix("_deleting")
    if writer == "delta_rs":
        blooms = ColumnProperties(bloom_filter_properties=BloomFilterProperties(True, ndv=10))
        properties = WriterProperties(compression="LZ4", default_column_properties=blooms)
        write_deltalake(folder, riders(), writer_properties=properties)
        return
    folder.mkdir(parents=True)
    file = folder / "first.parquet"
    if writer == "duckdb":
        duckdb.from_arrow(riders()).to_parquet(str(file))
    elif writer in PYARROW:
        with pyarrow.parquet.ParquetWriter(file, riders().schema, **PYARROW[writer]) as out:
            out.write_table(riders(), row_group_size=2 if writer == "indexed" else None)
            if writer == "bare":
                out.write_table(riders().slice(0, 0))
    else:
        shutil.copy(OLD_FILES / (writer + ".parquet"), file)
    convert_to_deltalake(folder)


def as_expression(condition):
    column, *test = condition.split(" ", 2)
    field = pyarrow.compute.field(column)
    if test[0] == "IS":
        return field.is_null() if test[1] == "NULL" else field.is_valid()
    value = test[1].strip("'") if column in ("city", "name") else (
        datetime.fromisoformat(test[1].strip("'")) if column == "seen" else {"n": int, "x": float, "price": Decimal}[column](test[1]))
    return {"=": field == value, ">": field > value, "<": field < value}[test[0]]


def read(folder):
    table = DeltaTable(folder)
    engine = QueryBuilder().register("t", table)
    dataset = table.to_pyarrow_dataset()
    files = table.file_uris()
    readers = {
        "delta-rs": lambda where: pyarrow.table(engine.execute(f"SELECT * FROM t WHERE {where}").read_all()),
        "pyarrow": lambda where: dataset.to_table(filter=as_expression(where)),
        "duckdb": lambda where: duckdb.read_parquet(files).filter(where).to_arrow_table(),
    }
    for where in argument.split(";"):
        if where.split()[0] in dataset.schema.names:
            for reader, query in readers.items():
                try:
                    found = sorted(set(query(where)["rider_id"].to_pylist()) - {"A"})
                except Exception as failure:
                    found = ["failed:", repr(failure)[:200]]
                print(folder.name, reader, where, "->", *found)


for each in folders:
    {"write": write, "read": read}[action](Path(each))
