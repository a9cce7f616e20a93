"""Labels, artists, albums and songs."""

from datetime import date, timedelta
from typing import Any

from ebench.world import Filling, Row, fills

from ..schema import GENRES
from . import words
from .draws import some

TRACKS = {"lp": (8, 11), "ep": (4, 6), "single": (1, 2), "live": (5, 8)}


@fills("labels")
def labels(f: Filling) -> None:
    for _ in range(f.count(14)):
        f.world.insert(
            "labels",
            name=f"{f.rng.choice(words.ADJECTIVES)} {f.rng.choice(words.NOUNS)} {f.rng.choice(['Records', 'Sound'])}",
            country=f.rng.choice(words.COUNTRIES),
            founded_year=f.rng.randint(1955, 1987),
        )


@fills("artists")
def artists(f: Filling) -> None:
    names: list[str] = []
    for index in range(max(12, f.count(84))):
        fresh = (
            f"{f.fake.first_name()} {f.rng.choice(words.NOUNS)}"
            if f.rng.random() < 0.4
            else words.band_name(f.rng)
        )
        names.append(f.rng.choice(names) if index % 28 == 27 else fresh)
        f.world.insert(
            "artists",
            name=names[-1],
            genre=f.rng.choice(GENRES),
            country=f.rng.choice(words.COUNTRIES),
            formed_year=f.rng.randint(1988, 2019),
            monthly_listeners=round(f.rng.lognormvariate(11, 1.2)),
        )


@fills("albums")
def albums(f: Filling) -> None:
    all_labels, today = f.world.where("labels"), f.world.now.date()
    for artist in f.world.where("artists"):
        debut = date(artist["formed_year"] + 1, 1, 1)
        days = sorted(f.rng.sample(range((today - debut).days - 400), f.rng.randint(2, 4)))
        dates = [debut + timedelta(days=day) for day in days]
        dates += sorted(
            today - timedelta(days=day) for day in f.rng.sample(range(3, 380), f.rng.randint(0, 2))
        )
        label = f.rng.choice(all_labels)
        for index, released_on in enumerate(dates):
            if f.rng.random() < 0.3:
                label = f.rng.choice(all_labels)
            kind = f.rng.choices(list(TRACKS), [4, 3, 2, 2])[0] if index else "lp"
            f.world.insert(
                "albums",
                artist_id=artist["artist_id"],
                label_id=None if f.rng.random() < 0.1 else label["label_id"],
                title=f"Live at the {f.rng.choice(words.NOUNS)}"
                if kind == "live"
                else words.album_title(f.rng),
                kind=kind,
                released_on=released_on,
            )


@fills("songs")
def songs(f: Filling) -> None:
    """In order of release, so that a version always has an earlier original to draw on."""
    standards: list[Row] = []
    for album in sorted(f.world.where("albums"), key=lambda album: album["released_on"]):
        artist = f.world.get("artists", album["artist_id"])
        own = f.world.where("songs", artist_id=artist["artist_id"], version="studio")
        # Artists go back to their early songs, so that those have several versions.
        reworked = some(f.rng, own[:12], 12)
        length = f.rng.randint(*TRACKS[album["kind"]])
        if album["kind"] == "live":
            length = min(length, len(reworked))
        for track in range(1, length + 1):
            chance, standard = f.rng.random(), f.rng.choice(standards) if standards else None
            if album["kind"] == "live":
                recording = _version(f, reworked.pop(), "live")
            elif chance < 0.2 and reworked:
                recording = _version(f, reworked.pop(), f.rng.choice(["acoustic", "remix"]))
            elif chance > 0.9 and standard and standard["artist_id"] != artist["artist_id"]:
                recording = _version(f, standard, "cover")
            else:
                recording = _studio(f)
            song = f.world.insert(
                "songs",
                album_id=album["album_id"],
                artist_id=artist["artist_id"],
                track=track,
                explicit=f.rng.random() < (0.45 if artist["genre"] == "hip hop" else 0.13),
                streams=round(artist["monthly_listeners"] * f.rng.lognormvariate(1.5, 1)),
                available=f.rng.random() > 0.07,
                **recording,
            )
            if song["version"] == "studio" and track <= 2:
                standards.append(song)
            if album["kind"] == "single" and track == 1:
                f.world.update("albums", album, title=song["title"])


def _studio(f: Filling) -> dict[str, Any]:
    seconds, bpm = round(f.rng.triangular(120, 400, 200)), f.rng.randint(70, 170)
    if f.rng.random() < 0.3:
        seconds, bpm = round(seconds / 30) * 30, round(bpm, -1)
    return {"title": words.song_title(f.rng), "version": "studio", "seconds": seconds, "bpm": bpm}


def _version(f: Filling, original: Row, version: str) -> dict[str, Any]:
    return {
        "title": original["title"] if version == "cover" else f"{original['title']} ({version.title()})",
        "version": version,
        "original_id": original["song_id"],
        "seconds": original["seconds"] + f.rng.randint(-20, 70),
        "bpm": original["bpm"] + f.rng.choice([-10, -4, 0, 0, 5, 10]),
    }
