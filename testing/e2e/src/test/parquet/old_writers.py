"""Writes one small file of riders with the old library that is installed: old_writers.py (pyarrow | deltalake) FILE."""

import glob
import shutil
import sys
import tempfile

import pyarrow
import pyarrow.parquet

library, file = sys.argv[1:]
rows = pyarrow.Table.from_arrays(
    [
        pyarrow.array(["A", "B", "C", "D"]),
        pyarrow.array(["Aaplanted", "Bob", "Cy", "Di"]),
        pyarrow.array([1, -2, 3, 4]),
        pyarrow.array([0.5, -0.0, 2.5, None]),
        pyarrow.array(["Hull", "\u00c5re", "York", None]),
    ],
    ["rider_id", "name", "n", "x", "city"],
)
if library == "pyarrow":
    pyarrow.parquet.write_table(rows, file)
else:
    import deltalake

    with tempfile.TemporaryDirectory() as folder:
        deltalake.write_deltalake(folder, rows, engine="rust")
        (written,) = glob.glob(folder + "/*.parquet")
        shutil.copy(written, file)
