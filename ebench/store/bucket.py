"""A run in an S3 bucket, and the local mirror through which it is read."""

import hashlib
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from ebench.errors import UserError
from ebench.store.tables import SCHEMAS

SUMMARY, PAGE = "summary.json", "report.html"
_DOWNLOADS_AT_ONCE = 8
_READ_TRIES = 20


class Bucket:
    """Names are relative to the run, as in `episodes/part-000001.parquet`."""

    def __init__(self, url: str, *, writing: bool) -> None:
        match = re.fullmatch(r"(?i:s3)://?([\w.-]+(?:/[^/?#]+)+)/*", url)
        if not match or {".", ".."} & {*match[1].split("/")}:
            # The URL is not repeated, since it may hold a secret.
            raise UserError(
                "A run is at a path or at s3://bucket/name. Keys and a server's address go in AWS_ACCESS_KEY_ID, "
                "AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL."
            )
        self._root = match[1]
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL") or None
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        # A reader that shared the writer's mirror could put an older file over one that was just written.
        digest = hashlib.sha256(f"{endpoint} {self._root} {writing}".encode()).hexdigest()[:12]
        self.mirror = cache / "ebench" / "runs" / digest / self._root.rpartition("/")[2]
        with self.explaining():
            self._files = _connect(self._root.partition("/")[0], endpoint)

    def __str__(self) -> str:
        return f"s3://{self._root}"

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(
                f"Cannot use {self}: {str(error).rstrip('.')}. Check the bucket, the AWS keys and AWS_ENDPOINT_URL. "
                "To use an EC2 instance's role, set AWS_EC2_METADATA_DISABLED=false."
            ) from None

    def put(self, name: str, content: bytes) -> None:
        with self._files.open_output_stream(f"{self._root}/{name}", compression=None) as stream:
            stream.write(content)

    def delete(self, name: str) -> None:
        self._files.delete_file(f"{self._root}/{name}")

    def listing(self, directory: str) -> dict[str, Any]:
        """Each object's `FileInfo`. Only `tasks` has folders in it."""
        from pyarrow.fs import FileSelector

        path = f"{self._root}/{directory}".rstrip("/")
        found = self._files.get_file_info(FileSelector(path, True, recursive=directory == "tasks"))
        return {info.path.removeprefix(f"{self._root}/"): info for info in found if info.is_file}

    def upload(self, name: str, content: bytes) -> None:
        """Writes to the bucket, and then to the mirror."""
        self.put(name, content)
        self._keep(name, content, self._info(name))

    def pull(self) -> None:
        """Makes the mirror equal the bucket. It goes against the order of writing, so a live run is whole."""
        with self.explaining(), ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as threads:
            for directory in [*reversed(SCHEMAS), "", "tasks"]:
                mirrored = self._mirrored(directory)
                there = {name: info for name, info in self.listing(directory).items() if _is_ours(name)}
                for name in mirrored - there.keys():
                    (self.mirror / name).unlink(missing_ok=True)
                list(threads.map(self._download, there, there.values()))

    def _mirrored(self, directory: str) -> set[str]:
        paths = (self.mirror / directory).glob("*/*" if directory == "tasks" else "*")
        return set(filter(_is_ours, (path.relative_to(self.mirror).as_posix() for path in paths)))

    def _download(self, name: str, info: Any) -> None:
        path = self.mirror / name
        # Times are whole seconds. A part grows whenever it changes, but other files may not.
        if name.endswith(".parquet") and path.exists():
            held = path.stat()
            if (held.st_size, held.st_mtime_ns) == (info.size, info.mtime_ns):
                return None
        for _ in range(_READ_TRIES):
            # PyArrow asks for the size first, so an object that was replaced meanwhile arrives cut short.
            with self._files.open_input_file(f"{self._root}/{name}") as file:
                content = file.read()
            if (info := self._info(name)).size == len(content):
                return self._keep(name, content, info)
        raise OSError(f"{name} changes faster than it can be read")

    def _info(self, name: str) -> Any:
        return self._files.get_file_info(f"{self._root}/{name}")

    def _keep(self, name: str, content: bytes, info: Any) -> None:
        """Several processes may fill one mirror at once."""
        path = self.mirror / name
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"{uuid4().hex}.tmp")
        try:
            unfinished.write_bytes(content)
            os.utime(unfinished, ns=(info.mtime_ns, info.mtime_ns))
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


def _is_ours(name: str) -> bool:
    """Reports are made from the rest, and are never read."""
    parts, tasks = rf"({'|'.join(SCHEMAS)})/part-[^/]*\.parquet", r"tasks/\w[^/]*/[^/]+\.jsonl"
    return name != SUMMARY and bool(re.fullmatch(rf"{parts}|{tasks}|\w+\.json", name))


def _connect(bucket: str, endpoint: str | None) -> Any:
    # The AWS library would ask the cloud's metadata address for keys and a region, on any machine.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    from pyarrow import fs

    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    return fs.S3FileSystem(
        endpoint_override=endpoint,
        region=region or ("us-east-1" if endpoint else fs.resolve_s3_region(bucket)),
        # With these two, a small object takes one request.
        allow_delayed_open=True,
        background_writes=False,
        # A write must be over before the lease under which it began can have passed to another launcher.
        connect_timeout=2,
        request_timeout=5,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=2),
    )
