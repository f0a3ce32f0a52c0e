"""Prints a table as delta-rs reads it."""

import argparse

import pyarrow
from deltalake import DeltaTable, QueryBuilder
from table_json import Row, print_table
from table_place import Place


def rows_of(table: DeltaTable) -> list[Row]:
    batches = QueryBuilder().register("events", table).execute("SELECT * FROM events")
    return list(pyarrow.table(batches.read_all()).to_pylist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Place.add_arguments(parser)
    table = Place.of(parser.parse_args()).open_with_deltalake()
    files = pyarrow.table(table.get_add_actions())["path"].to_pylist()
    print_table(table.version(), table.schema().to_json(), files, rows_of(table))


if __name__ == "__main__":
    main()
