from ebench.world import Filling, fills


@fills("people")
def people(f: Filling) -> None:
    f.world.insert("people", name="Ada")


@fills("notes")
def notes(f: Filling) -> None:
    for person in f.world.where("people"):
        for text in ("milk", "taxes", "tyres"):
            f.world.insert("notes", person_id=person["person_id"], text=text)
