"""A domain's code and world as bytes, so that a worker needs no file system in common with the launcher."""

from dataclasses import dataclass
from pathlib import Path

from ebench.errors import UserError
from ebench.world.domain import Domain
from ebench.world.frozen import load_world
from ebench.world.replica import Replica


@dataclass
class Shipment:
    name: str
    world_hash: str
    files: dict[str, bytes]

    @classmethod
    def of(cls, domain: Domain, world_folder: Path, world_hash: str) -> "Shipment":
        code = {
            path.relative_to(domain.folder): path
            for path in domain.folder.rglob("*")
            if not {"world", "__pycache__"} & {*path.relative_to(domain.folder).parts}
        }
        world = {Path("world", path.name): path for path in world_folder.iterdir()}
        files = {
            name.as_posix(): path.read_bytes() for name, path in (code | world).items() if path.is_file()
        }
        return cls(domain.name, world_hash, files)

    def unpack(self, scratch: Path) -> tuple[Domain, Replica]:
        folder = scratch / self.name
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        domain = Domain(folder)
        replica = load_world(domain, folder / "world")
        if replica.hash != self.world_hash:
            raise UserError(f"the {self.name} world is {replica.hash} there and {self.world_hash} here.")
        if not domain.tools:  # Loading them now refuses a node that lacks what they import.
            raise UserError(f"{self.name} has no tools.")
        return domain, replica
