"""Where a table is: in a folder, or in a container of an Azurite that is named outright."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from azure.storage.blob import ContainerClient
    from deltalake import DeltaTable


@dataclass(frozen=True)
class Place:
    """The libraries are imported where they are used, since each takes a while."""

    path: str
    connection_string: str | None = None
    container: str | None = None

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--path", required=True, help="a folder, or a path in the container")
        parser.add_argument("--container", nargs=2, metavar=("CONNECTION_STRING", "NAME"))

    @staticmethod
    def of(args: argparse.Namespace) -> "Place":
        return Place(args.path, *args.container or [])

    def open_with_deltalake(self) -> "DeltaTable":
        from deltalake import DeltaTable

        if self.connection_string is None:
            return DeltaTable(self.path)
        parts = dict(part.split("=", 1) for part in self.connection_string.split(";") if part)
        # Only as the emulator does it list in a way that Azurite understands.
        os.environ["AZURITE_BLOB_STORAGE_URL"] = parts["BlobEndpoint"].rpartition("/")[0]
        options = {
            "use_emulator": "true",
            "allow_http": "true",
            "account_name": parts["AccountName"],
            "account_key": parts["AccountKey"],
        }
        return DeltaTable(f"az://{self.container}/{self.path}", storage_options=options)

    def read_files(self) -> dict[str, bytes]:
        """Everything in the table's folder, by its name within it."""
        if self.connection_string is None:
            files = (file for file in Path(self.path).rglob("*") if file.is_file())
            return {str(file.relative_to(self.path)): file.read_bytes() for file in files}
        container, prefix = self._container_client(), self.path + "/"
        return {
            name.removeprefix(prefix): container.download_blob(name).readall()
            for name in container.list_blob_names(name_starts_with=prefix)
        }

    def _container_client(self) -> "ContainerClient":
        from azure.storage.blob import ContainerClient

        assert self.connection_string and self.container
        return ContainerClient.from_connection_string(self.connection_string, self.container)
