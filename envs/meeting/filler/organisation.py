"""Buildings, rooms, the department tree and its people."""

from collections import Counter
from datetime import timedelta
from itertools import count, islice

from ebench.world import Filling, Row, World, fills

from . import vocabulary as words
from .timeline import workday

_SEATS = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 18, 20, 22, 24, 28, 32, 48, 64, 90]
_HEAD_TITLES = ["Chief Executive", "Vice President, {}", "Director, {}", "Head of {}"]
TEAM_DEPTH = 3


def depth_of(world: World, department: Row) -> int:
    parent = department["parent_id"]
    return 0 if parent is None else 1 + depth_of(world, world.get("departments", parent))


def teams(world: World) -> list[Row]:
    return [one for one in world.where("departments") if depth_of(world, one) == TEAM_DEPTH]


def _numbered(name: str, copy: int) -> str:
    return f"{name} {copy + 1}" if copy else name


@fills("buildings")
def buildings(f: Filling) -> None:
    for index in range(max(2, f.count(len(words.BUILDINGS)))):
        copy, which = divmod(index, len(words.BUILDINGS))
        name = _numbered(words.BUILDINGS[which], copy)
        f.world.insert("buildings", name=name, city=f.fake.city(), address=f.fake.street_address(), floors=4)


@fills("rooms")
def rooms(f: Filling) -> None:
    # No two rooms of a building are the same size, so "the smallest that fits" is one room.
    for building in f.world.where("buildings"):
        sizes = f.rng.sample(_SEATS, len(_SEATS))
        for name, seats in zip(sorted(f.rng.sample(words.ROOMS, len(sizes))), sizes, strict=True):
            f.world.insert(
                "rooms",
                building_id=building["building_id"],
                name=name,
                floor=f.rng.randint(1, building["floors"]),
                seats=seats,
                has_video=seats > 24 or f.rng.random() < 0.6,
                has_whiteboard=f.rng.random() < 0.7,
            )


@fills("room_closures")
def room_closures(f: Filling) -> None:
    for room in f.world.where("rooms"):
        if f.rng.random() < 0.6:
            first = workday(f, 0, 15)
            days = {"first_day": first, "last_day": first + timedelta(f.rng.choice([0, 4, 7, 9, 11]))}
            f.world.insert(
                "room_closures", room_id=room["room_id"], reason=f.rng.choice(words.CLOSURES), **days
            )


@fills("departments")
def departments(f: Filling) -> None:
    sites = f.world.where("buildings")
    paths = (
        ["Company", *(_numbered(name, copy) for name in (division, group, team))]
        for copy in count()
        for division, groups in words.ORGANISATION.items()
        for group, names in groups.items()
        for team in names
    )
    made: dict[str, str] = {}
    for path in islice(paths, f.count(45)):
        for depth, name in enumerate(path):
            if name not in made:
                made[name] = f.world.insert(
                    "departments",
                    name=name,
                    parent_id=made[path[depth - 1]] if depth else None,
                    building_id=sites[len(made) % len(sites)]["building_id"],
                    cost_centre=f"CC-{1000 + 10 * len(made)}",
                    founded_on=workday(f, -5200 + 300 * depth, -5000 + 300 * depth),
                )["department_id"]


@fills("employees")
def employees(f: Filling) -> None:
    world, rng = f.world, f.rng
    sites = [site["building_id"] for site in world.where("buildings")]
    names: list[str] = []
    addresses: Counter[str] = Counter()
    heads: dict[str, str] = {}
    trades: dict[str, str] = {}

    def hire(department: Row, manager_id: str | None, level: int, title: str = "") -> str:
        namesake = names and not title and rng.random() < 0.03
        name = rng.choice(names[-60:]) if namesake else f"{f.fake.first_name()} {f.fake.last_name()}"
        names.append(name)
        address = name.lower().replace(" ", ".")
        addresses[address] += 1
        settled = bool(title) or level == 6
        hired_on = workday(f, -200, -4) if not settled and rng.random() < 0.2 else workday(f, -3900, -200)
        left = not settled and hired_on < world.now.date() - timedelta(150) and rng.random() < 0.11
        contracts = rng.choices(["full_time", "part_time", "contractor"], [72, 12, 16])
        abroad = not settled and rng.random() < 0.35
        employee = world.insert(
            "employees",
            name=name,
            email=f"{address}{addresses[address] if addresses[address] > 1 else ''}@company.example",
            title=title or words.GRADES[level] + trades[department["department_id"]],
            level=level,
            department_id=department["department_id"],
            manager_id=manager_id,
            building_id=rng.choice(_neighbours(sites, department)) if abroad else department["building_id"],
            contract="full_time" if settled else "intern" if level == 1 else contracts[0],
            status="left" if left else "active",
            hired_on=workday(f, -150, -4) if level == 1 and not left else hired_on,
            left_on=workday(f, rng.choice([-120, -12, -12]), -3) if left else None,
        )
        return str(employee["employee_id"])

    for department in world.where("departments"):
        key, depth = department["department_id"], depth_of(world, department)
        own_trade = words.TRADES.get(department["name"].split()[0], "Adviser")
        trades[key] = trades[department["parent_id"]] if depth > 1 else own_trade
        title = _HEAD_TITLES[depth].format(department["name"])
        heads[key] = hire(department, heads.get(department["parent_id"]), 10 - depth, title)
        world.update("departments", department, head_id=heads[key])
        is_team = depth == TEAM_DEPTH
        leads = [hire(department, heads[key], 6) for _ in range(rng.choice([2, 3, 3]) if is_team else 0)]
        for _ in range(rng.randint(16, 27) if is_team else rng.randint(1, 3)):
            manager = rng.choice(leads) if leads and rng.random() < 0.55 else heads[key]
            hire(department, manager, rng.choices([1, 2, 3, 4, 5], [1, 4, 6, 5, 3])[0])


def _neighbours(sites: list[str], department: Row) -> list[str]:
    """The buildings of the department's campus."""
    start = sites.index(department["building_id"]) // len(words.BUILDINGS) * len(words.BUILDINGS)
    return sites[start : start + len(words.BUILDINGS)]


def colleagues(world: World, department_id: str, levels_up: int) -> list[Row]:
    """Everyone, past and present, in and under the department this many levels above, short of the company."""
    department = world.get("departments", department_id)
    if levels_up and depth_of(world, department) > 1:
        return colleagues(world, department["parent_id"], levels_up - 1)
    people = world.where("employees", department_id=department_id)
    for child in world.where("departments", parent_id=department_id):
        people += colleagues(world, child["department_id"], 0)
    return people
