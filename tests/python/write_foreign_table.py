"""Writes a sound Delta table that is somebody else's into a folder."""

import sys

import pyarrow
from deltalake import write_deltalake

if __name__ == "__main__":
    write_deltalake(sys.argv[1], pyarrow.table({"invoice": [1, 2], "customer": ["a", "b"]}))
