"""The part of delta-rs in CleanLogIT: clean_log.py LAKE write|keep_busy|carry_on SECRET."""

import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError

LAKE, COMMAND, SECRET = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
RIDERS, OTHERS, VACUUMED = (str(LAKE / name) for name in ("riders", "others", "vacuumed"))
OUTSIDE = LAKE.parent.parent
OLD_CHECKPOINT = OUTSIDE / "old-checkpoint"
CHECKPOINT = Path(RIDERS, "_delta_log", "%020d.checkpoint.parquet" % 2)


def rows(*texts):
    return pa.Table.from_pylist([dict(zip(("rider_id", "name", "city"), text.split())) for text in texts])


def names(table, **filters):
    return sorted(str(name) for name in table.to_pyarrow_table(**filters)["name"].to_pylist() if name != "Busy")


def write():
    write_deltalake(RIDERS, rows("Z Zed z"), configuration={"delta.checkpoint.writeStatsAsStruct": "true"})
    write_deltalake(RIDERS, rows(f"A {SECRET} x", "B Bob y"), mode="append")
    DeltaTable(RIDERS).update({"city": "'w'"}, predicate=f"name = '{SECRET}'")
    DeltaTable(RIDERS).create_checkpoint()
    shutil.copy(CHECKPOINT, OLD_CHECKPOINT)
    write_deltalake(OTHERS, rows("B Bob y", "C Cy y").append_column("dropped", [["one", "two"]]))
    write_deltalake(OTHERS, rows("B Bob y"), mode="overwrite", schema_mode="overwrite")
    write_deltalake(VACUUMED, rows(f"A {SECRET} x", "B Bob y"))
    write_deltalake(VACUUMED, rows("B Bob y"), mode="overwrite")
    DeltaTable(VACUUMED).vacuum(retention_hours=0, dry_run=False, enforce_retention_duration=False)


def append(table, row):
    try:
        write_deltalake(table, rows(row), mode="append")
    except CommitFailedError:
        # A fence fails a write aloud, and its writer tries again.
        write_deltalake(RIDERS, rows(row), mode="append")


def keep_busy():
    """Appends, checkpoints and reads the old log until it is told to stop, and then finds every row."""
    written = 0
    while not (OUTSIDE / "stop").exists():
        append(RIDERS, f"W{written} Busy b")
        written += 1
        DeltaTable(RIDERS).create_checkpoint()
        assert len(DeltaTable(RIDERS, version=2).file_uris()) == 2
    assert DeltaTable(RIDERS).to_pyarrow_table(filters=[("name", "=", "Busy")]).num_rows == written
    print("lost nothing")


def carry_on():
    assert names(DeltaTable(OTHERS, version=0)) == ["Bob", "Cy"]
    assert names(DeltaTable(RIDERS, version=0)) == ["Zed"]
    assert len(DeltaTable(RIDERS, version=2).file_uris()) == 2
    # A reader that took the footer just before the file was replaced.
    assert pq.ParquetFile(CHECKPOINT, metadata=pq.read_metadata(OLD_CHECKPOINT)).read() == pq.read_table(CHECKPOINT)
    stale = Path(shutil.copytree(RIDERS, OUTSIDE / "stale"), CHECKPOINT.relative_to(RIDERS))
    footer = pq.read_metadata(OLD_CHECKPOINT).serialized_size + 8
    stale.write_bytes(CHECKPOINT.read_bytes()[:-footer] + OLD_CHECKPOINT.read_bytes()[-footer:])
    assert len(DeltaTable(stale.parent.parent, version=2).file_uris()) == 2
    # A writer that has stalled since the first version finds the next one's name taken.
    append(DeltaTable(RIDERS, version=0), "S Stalled s")
    DeltaTable(RIDERS).create_checkpoint()
    table = DeltaTable(RIDERS)
    assert names(table) == ["Bob", "None", "Stalled", "Zed"]
    assert names(table, filters=[("name", "=", "Zed")]) == ["Zed"]
    assert len(table.history()) == table.version() + 1
    for file in filter(Path.is_file, LAKE.rglob("*")):
        decoded = str(pq.read_table(file).to_pylist()) if file.suffix == ".parquet" else ""
        assert SECRET.encode() not in file.read_bytes() and SECRET not in decoded, file
    print("carried on")


{"write": write, "keep_busy": keep_busy, "carry_on": carry_on}[COMMAND]()
