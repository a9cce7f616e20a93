"""A world on disk: one Parquet file per table, and a manifest."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import duckdb
from pydantic import BaseModel, Field, ValidationError

from ebench.errors import UserError, file_problems
from ebench.folders import find
from ebench.world.domain import Domain
from ebench.world.replica import Replica, staged
from ebench.world.schema import Schema
from ebench.world.view import World

MANIFEST = "manifest.json"


class WorldManifest(BaseModel):
    format: Literal[1] = 1
    hash: str
    now: datetime
    seed: int | None = None
    scale: float | None = None
    filled_by: str | None = Field(default=None, exclude_if=lambda model: model is None)
    """The id of the model that wrote the rows, if one did."""
    rows: dict[str, int]


def world_folder(domain: Domain, data: Path | None = None) -> Path:
    manifest = find(f"envs/{domain.name}/world/{MANIFEST}", data)
    if manifest is None:
        raise UserError(f"{domain.name} has no world yet. Make one with `ebench fill {domain.name}`.")
    return manifest.parent


def read_manifest(folder: Path) -> WorldManifest:
    try:
        return WorldManifest.model_validate_json((folder / MANIFEST).read_text("utf-8-sig"))
    except ValidationError as error:
        raise UserError(f"{folder / MANIFEST} cannot be read: {file_problems(error)}.") from None


def load_world(domain: Domain, folder: Path) -> Replica:
    try:
        return Replica(domain.schema, read_manifest(folder).now, _files(domain.schema, folder))
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"The world in {folder} does not fit the {domain.name} schema: {cause}") from None


def save_world(
    world: World,
    folder: Path,
    *,
    seed: int | None = None,
    scale: float | None = None,
    filled_by: str | None = None,
    replace: bool = False,
) -> WorldManifest:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, suffix=".tmp") as scratch, duckdb.connect() as database:
        files = _files(world.schema, Path(scratch))
        counts = {}
        for name, path in files.items():
            rows, types = world.where(name), world.schema.types[name]
            counts[name] = len(rows)
            typed = ", ".join(f'"{column}"::{kind.sql} AS "{column}"' for column, kind in types.items())
            with staged(database, "_rows", types, rows):
                database.sql(f"SELECT {typed} FROM _rows").write_parquet(str(path), compression="zstd")
        world_hash = Replica(world.schema, world.now, files).hash
        manifest = WorldManifest(
            hash=world_hash, now=world.now, seed=seed, scale=scale, filled_by=filled_by, rows=counts
        )
        if not replace and _holds_other_rows(folder, world, world_hash):
            raise UserError(f"{folder} holds another world. Use --data for a new folder, or --force.")
        (Path(scratch) / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n")
        for path in [*files.values(), Path(scratch) / MANIFEST]:
            path.replace(folder / path.name)
    return manifest


def _files(schema: Schema, folder: Path) -> dict[str, Path]:
    return {name: folder / f"{name}.parquet" for name in schema.tables}


def _holds_other_rows(folder: Path, world: World, world_hash: str) -> bool:
    """Goes by the files, as they may have been edited since their manifest was written."""
    try:
        return Replica(world.schema, world.now, _files(world.schema, folder)).hash != world_hash
    except duckdb.Error:
        return any(folder.glob("*.parquet"))
