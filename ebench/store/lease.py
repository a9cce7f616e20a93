"""The lock on a run in a bucket.

PyArrow has no conditional write. So each launcher writes a claim of its own and then lists the claims: of two
that start together, at least one sees the other. Ages are taken from the server's clock.
"""

import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Self
from uuid import uuid4

from ebench.errors import UserError
from ebench.store.bucket import Bucket

RENEW_SECONDS = 2.0
EXPIRY_SECONDS = 20.0
_CLAIMS = ".launchers"


class Lease:
    """Whoever takes one must hold the mirror's own lock."""

    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        # That lock proves the last launcher on this mirror dead, so its claim can be taken over with no wait.
        identity = bucket.mirror / ".claim"
        if not identity.exists():
            identity.write_text(uuid4().hex)
        self._name = f"{_CLAIMS}/{socket.gethostname()}-{identity.read_text()}"
        self._renewing, self._released = threading.Lock(), threading.Event()
        self._renewed_at = 0.0

    def __enter__(self) -> Self:
        with self._bucket.explaining():
            if rivals := self._claim():
                # Their owner must not take this claim for a successor's.
                self._bucket.delete(self._name)
                self._outlast(rivals)
                if rivals := self._claim():
                    self._bucket.delete(self._name)
                    raise self._refusal(rivals)
        threading.Thread(target=self._keep_renewing, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        with self._renewing, suppress(OSError):
            self._bucket.delete(self._name)

    def confirm(self) -> None:
        """Call it before each write. A launcher that was paused or cut off may have been replaced."""
        # Wall time, since the monotonic clock stands still while a machine sleeps.
        if not 0 <= time.time() - self._renewed_at < 2 * RENEW_SECONDS:
            self._renew()

    def _claim(self) -> dict[str, float]:
        """Gives the live claims of others with their times, and deletes the expired ones."""
        began = time.time()
        self._bucket.put(self._name, b"")
        claims = self._claims()
        now = claims.pop(self._name, began)
        for name in [name for name, written in claims.items() if now - written > EXPIRY_SECONDS]:
            with suppress(FileNotFoundError):
                self._bucket.delete(name)
            del claims[name]
        self._renewed_at = began
        return claims

    def _claims(self) -> dict[str, float]:
        return {name: info.mtime_ns / 1e9 for name, info in self._bucket.listing(_CLAIMS).items()}

    def _outlast(self, rivals: dict[str, float]) -> None:
        print(f"{self._bucket} is locked. Waiting to see whether its launcher is alive.", file=sys.stderr)
        deadline = time.monotonic() + EXPIRY_SECONDS + 1
        while time.monotonic() < deadline and (claims := self._claims()):
            if renewed := {name: at for name, at in claims.items() if at != rivals.get(name)}:
                raise self._refusal(renewed)
            time.sleep(RENEW_SECONDS / 2)

    def _refusal(self, rivals: dict[str, float]) -> UserError:
        host = min(rivals).removeprefix(f"{_CLAIMS}/").rpartition("-")[0]
        return UserError(
            f"Another launcher, on {host}, is writing to {self._bucket}. Wait, or use another out=."
        )

    def _renew(self) -> None:
        with self._renewing:
            began = time.time()
            # A successor deletes the expired claim. Never write it again then.
            if self._released.is_set() or self._name not in self._claims():
                raise self._loss()
            self._bucket.put(self._name, b"")
            # After a lapse, a successor may have read the old time just before this renewal.
            if time.time() - self._renewed_at > EXPIRY_SECONDS - 1 and self._claims().keys() != {self._name}:
                self._released.set()
                raise self._loss()
            self._renewed_at = began

    def _loss(self) -> UserError:
        return UserError(f"Another launcher took over {self._bucket} while this one was out of touch.")

    def _keep_renewing(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            with suppress(OSError, UserError):
                self._renew()
