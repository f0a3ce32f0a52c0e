"""Does to a table, with delta-rs, what its users' other engines do."""

import argparse

from deltalake import DeltaTable, Field, TableFeatures
from deltalake.schema import PrimitiveType
from table_place import Place


def act(table: DeltaTable, step: str) -> None:
    """A step that finds nothing to do fails, since its test would then prove nothing."""
    match step.split(" ", 1):
        case ["optimize"]:
            assert table.optimize.compact()["numFilesRemoved"] > 1
        case ["delete", predicate]:
            assert table.delete(predicate)["num_deleted_rows"] > 0
        case ["checkpoint"]:
            table.create_checkpoint()
        case ["vacuum"]:
            assert table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
        case ["add-column", name]:
            table.alter.add_columns(Field(name, PrimitiveType("string")))
        case ["add-constraint", predicate]:
            table.alter.add_constraint({"rule": predicate})
        case ["add-feature", name]:
            feature = getattr(TableFeatures, name)
            table.alter.add_feature(feature, allow_protocol_versions_increase=True)
        case ["set", setting]:
            name, value = setting.split("=")
            table.alter.set_table_properties({name: value})
        case _:
            raise ValueError(step)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Place.add_arguments(parser)
    parser.add_argument("steps", nargs="+", help="such as optimize, or 'delete eh_sequence < 3'")
    args = parser.parse_args()
    for step in args.steps:
        act(Place.of(args).open_with_deltalake(), step)


if __name__ == "__main__":
    main()
