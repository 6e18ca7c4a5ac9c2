"""Sets up the presets of people on foot, on the scene's ground or on a plain new set."""

from bpy.types import Scene

from ...properties.rows import add_row
from ...properties.settings import settings_of
from .model_life import Mix, populate
from .site import Site, layout_of, site_on_ground
from .townspeople import add_stream, as_in_town

_WALL = 0.3, 2.6  # meters thick and high
_DOOR = 1.8


def first_crowd(scene: Scene) -> None:
    """Set up the least that bakes: people, a spawn area and a goal. A model gets more."""
    if layout := layout_of(scene):
        populate(scene, layout, Mix(passing=0.05, lingering=0.025))
        return
    site = site_on_ground(scene, (20, 10), is_plain=True)
    size, offset = (site.length / 4, site.width), site.length * 3 / 8
    # Sparse enough to leave room for obstacles in the spawn area.
    people = site.population("People", 0.8 * size[0] * size[1])
    people.spawn_area = site.area("Spawn Area", (-offset, 0), size)
    add_row(people.goals, target=site.area("Goal", (offset, 0), size))
    as_in_town(people, 0.4)


def street(scene: Scene) -> None:
    """Set up people who walk both ways along a street."""
    if layout := layout_of(scene):
        _film(populate(scene, layout, Mix(passing=0.07, lingering=0.01)))
        return
    site = site_on_ground(scene, (50, 10), margin=1, is_plain=True)
    crowd, length, width = settings_of(scene), site.length, site.width
    crowd.pre_roll = max(crowd.pre_roll, 3)
    ends = [
        site.area(f"End {n}", (x * length, 0), (1.5, width)) for n, x in ((1, -0.48), (2, 0.48))
    ]
    whole = site.area("Street", (0, 0), (0.9 * length, width))
    density = 0.12  # people a square meter who go each way
    for name, (start, end) in {"Up": ends, "Down": ends[::-1]}.items():
        there = site.population(f"{name} the Street", density * 0.9 * length * width, whole)
        # At the rate that keeps the street as full as it starts.
        add_stream(site, f"{name}, Later", start, density * width * there.speed)
        for people in crowd.populations[-2:]:
            as_in_town(people, 0.6)
            add_row(people.goals, target=end, then="LEAVE")
    for number, side in enumerate((-1, 1), 1):
        curb = site.area(f"Curb {number}", (0, side * 0.44 * width), (0.8 * length, 0.1 * width))
        as_in_town(site.population(f"Bystanders {number}", 0.012 * length * width, curb), 0.7)
    site.film((-0.36 * length, -0.2 * width, 3.5), (0, 0, 0.8))


def plaza(scene: Scene) -> None:
    """Set up people who stroll, chat, sit and cross a square."""
    if layout := layout_of(scene):
        _film(populate(scene, layout, Mix(passing=0.03, lingering=0.07)))
        return
    site = site_on_ground(scene, (28, 22), is_plain=True)
    crowd, x, y = settings_of(scene), site.length / 2, site.width / 2
    crowd.pre_roll = max(crowd.pre_roll, 15)  # for circles to form and seats to fill
    if site.is_new:
        add_row(crowd.objects, target=site.obstacle("Monument", (0, 2), (2, 2, 3)), kind="SIGHT")
        for along in (-9, -4, 4, 9):
            bench = site.obstacle("Bench", (along, 7), (2.0, 0.45, 0.45))
            add_row(crowd.objects, target=bench, kind="SEAT", duration=40)
    square = site.area("Plaza", (0, 0), (2 * x, 2 * y))
    idlers = site.population("Idlers", 0.44 * x * y, square)
    idlers.speed = 0.95
    as_in_town(idlers, 0.6)
    idlers.mind.sociability, idlers.mind.tiredness, idlers.mind.curiosity = 0.6, 0.5, 0.4
    add_row(idlers.rules, name="Stroll", when="START", behavior="WANDER")
    ends = [site.area(f"Side {n}", (at * x, 0), (1, 2 * y)) for n, at in ((1, -0.97), (2, 0.97))]
    for number, (start, end) in enumerate((ends, ends[::-1]), 1):
        passing = add_stream(site, f"Passers-by {number}", start, 0.06 * y)
        passing.mind.curiosity = 0.0
        as_in_town(passing, 0.6)
        add_row(passing.goals, target=end, then="LEAVE")
    site.film((-0.7 * x, -1.8 * y, 8), (0, 0, 0), lens=28)


def march(scene: Scene) -> None:
    """Set up three blocks that march in ranks, and charge at a marker."""
    site = site_on_ground(scene, (70, 44))
    crowd, length = settings_of(scene), site.length
    crowd.pre_roll = max(crowd.pre_roll, 3)
    marker = site.marker("Charge", 0.4)
    front, depth = site.width / 3, min(12, length / 4)
    for side, name in enumerate(("Right", "Center", "Left"), -1):
        start = site.area(name, ((depth - length) / 2, side * front), (depth, front))
        block = site.population(name, 1, start)
        block.speed, block.formation.enabled = 1.3, True
        block.built_in.wardrobe, block.built_in.older = "WINTER", 0
        block.formation.columns = max(1, int(0.8 * front / block.formation.spacing))
        ranks = max(1, int(0.9 * depth / block.formation.rank_spacing))
        block.count = block.formation.columns * ranks
        line = site.area(f"{name} Goal", ((length - depth) / 2, side * front), (depth, front))
        add_row(block.goals, target=line)
        order = {"when": "MARKER", "marker": marker, "delay": 0.4 * abs(side)}
        add_row(block.rules, name="Run", then="SPEED", speed=3.8, **order)
        add_row(block.rules, name="Break ranks", behavior="DISBAND", **order)
    site.film((0.22 * length, -0.42 * site.width, 7), (-0.2 * length, 0, 0))


def evacuation(scene: Scene) -> None:
    """Set up people who mill about in a hall, and hurry to its exits at a marker."""
    site = site_on_ground(scene, (20, 14), margin=8)
    x, y = site.length / 2, site.width / 2
    crowd = settings_of(scene)
    crowd.pre_roll = max(crowd.pre_roll, 6)
    if site.is_new:
        _hall(site)
    inside, way_out = (0.9, x + 7) if site.is_new else (0.7, x - 0.5)
    hall = site.area("Hall", (0, 0), (2 * x * inside, 1.8 * y))
    people = site.population("Occupants", 2.4 * inside * x * y, hall)
    people.speed, people.companions, people.goal_order = 0.9, 0.2, "NEAREST"
    people.mind.sociability, people.built_in.wardrobe = 0.5, "OFFICE"
    alarm = {"when": "MARKER", "marker": site.marker("Alarm", 0.15)}
    for number, side in enumerate((-1, 1), 1):
        door = site.area(f"Exit {number}", (side * way_out, 0), (1, 4))
        add_row(people.goals, target=door, then="LEAVE")
    add_row(people.rules, name="Mill about", when="START", behavior="WANDER")
    add_row(people.rules, name="Leave", behavior="RESUME", **alarm)
    add_row(people.rules, name="Hurry", then="SPEED", speed=2.6, **alarm)
    site.film((-0.6 * x, -2.4 * y, 17), (0, 0, 0), lens=28)


def _film(site: Site) -> None:
    """Add a camera that looks along a site in a model, low enough to be under a ceiling."""
    site.film((-0.48 * site.length, -0.3 * site.width, 2.2), (0, 0, 1.2), lens=28)


def _hall(site: Site) -> None:
    """Add a hall with a door in each end."""
    x, y, wing = site.length / 2, site.width / 2, (site.width - _DOOR) / 2
    for side in (-1, 1):
        site.obstacle("Wall", (0, side * (y + _WALL[0] / 2)), (site.length + _WALL[0], *_WALL))
        for half in (-1, 1):
            site.obstacle("Wall", (side * x, half * (y - wing / 2)), (_WALL[0], wing, _WALL[1]))
