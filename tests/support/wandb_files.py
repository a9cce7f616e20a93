"""Reads an offline W&B run back from its transaction log, which is in LevelDB's log format."""

import json
import struct
from pathlib import Path
from types import SimpleNamespace

from wandb.proto.wandb_internal_pb2 import Record

_BLOCK, _HEADER, _WHOLE, _LAST = 32768, 7, 1, 4


def _records(path):
    content, position, pieces = path.read_bytes(), _HEADER, b""
    while position + _HEADER <= len(content):
        if (left := _BLOCK - position % _BLOCK) < _HEADER:
            position += left
            continue
        _, length, kind = struct.unpack_from("<IHB", content, position)
        pieces += content[position + _HEADER : (position := position + _HEADER + length)]
        if kind in (_WHOLE, _LAST):
            yield Record.FromString(pieces)
            pieces = b""


def offline_runs(run):
    """Each has `run` (W&B's own record), `logged` (the last value of each key), `tables` and `artifacts`."""
    for path in sorted(Path(run).glob("wandb/offline-run-*/*.wandb")):
        records = list(_records(path))
        items = [item for record in records for item in record.history.item]
        logged = {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}
        files = {key.removesuffix(".path"): file for key, file in logged.items() if key.endswith(".path")}
        yield SimpleNamespace(
            run=next(record.run for record in records if record.HasField("run")),
            logged=logged,
            tables={
                key: json.loads((path.parent / "files" / file).read_text()) for key, file in files.items()
            },
            artifacts=[record.artifact for record in records if record.HasField("artifact")],
        )
