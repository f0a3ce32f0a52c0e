"""Slow storage that keeps the archive in memory, for an audit once the clock has stopped."""

from email.message import Message
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

from slow_storage import Reply, SlowStorage


class KeepingStorage(SlowStorage):
    def __init__(self, seconds_per_call: float) -> None:
        super().__init__(seconds_per_call)
        # By path and ID.
        self.blocks: dict[tuple[str, str | None], bytes] = {}
        self.files: dict[str, list[bytes]] = {}

    def answer(self, method: str, target: str, headers: Message, body: bytes) -> Reply:
        reply, url = super().answer(method, target, headers, body), urlsplit(target)
        if reply.status == 201 and url.path.endswith(".avro"):
            match dict(parse_qsl(url.query)):
                case {"comp": "block", "blockid": block_id}:
                    self.blocks[url.path, block_id] = body
                case {"comp": "blocklist"}:
                    listed = ElementTree.fromstring(body)
                    self.files[url.path] = [self.blocks[url.path, block.text] for block in listed]
                case _:
                    self.files[url.path] = [body]
        return reply

    def save(self, folder: Path) -> None:
        for path, blocks in self.files.items():
            # Without the account and the container.
            file = folder / path.split("/", 3)[3]
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("wb") as output:
                output.writelines(blocks)
