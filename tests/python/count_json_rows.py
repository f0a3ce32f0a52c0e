"""Prints the number of rows that pyarrow finds in a folder of JSON Lines, read as one data set."""

import sys

import pyarrow.dataset


def main() -> None:
    print(pyarrow.dataset.dataset(sys.argv[1], format="json").to_table().num_rows)


if __name__ == "__main__":
    main()
