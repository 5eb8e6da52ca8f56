"""Starting cells: validation, and assignment to fighters that have none."""

from collections.abc import Iterator
from typing import Any

from statplay import limits
from statplay.engine.fighter import NO_FIGHTER
from statplay.kit.formatting import format_count
from statplay.kit.name_matching import find_row, normalize_name, normalize_name_keeping_accents
from statplay.systems.three_s.grid import FLOOR, NO_CELL, Grid
from statplay.systems.three_s.sheet import ThreeSSetup, ThreeSSheet

# The placeholder in `Grid.occupants` for a fighter that has no index yet.
RESERVED_OCCUPANT = limits.MAX_FIGHTERS


def expand_copies(raw_sheet: dict[str, Any], count: int | None) -> list[dict[str, Any]]:
    cells = raw_sheet.get("at")
    if isinstance(cells, list):
        if len(cells) != (count or 1):
            cell_count = format_count(len(cells), "cell")
            raise ValueError(f"at lists {cell_count}, but count is {count or 1}")
        return [{**raw_sheet, "at": cell} for cell in cells]
    if cells is not None and (count or 1) > 1 and not raw_sheet.get("near"):
        raise ValueError(f"count = {count} needs a list of {count} cells in at, or near = true")
    return [raw_sheet] * (count or 1)


def validate_cell(setup: ThreeSSetup, sheet: ThreeSSheet) -> Iterator[str]:
    width, height = setup.map.get_size()
    if ord(sheet.at[0]) - ord("a") >= width or int(sheet.at[1:]) > height:
        yield f"{sheet.at} is off the map, which ends at {chr(ord('a') + width - 1)}{height}"


def compute_start_cells(setup: ThreeSSetup, grid: Grid) -> list[int]:
    """Return each fighter's cell, and fill `grid.occupants`; the first of duplicates wins."""
    cells = [grid.names.index(sheet.at) for sheet in setup.sheets]
    for index, sheet in sorted(enumerate(setup.sheets), key=lambda pair: pair[1].near):
        if sheet.near and (free_cell := grid.find_nearest_free(cells[index])) != NO_CELL:
            cells[index] = free_cell
        if grid.occupants[cells[index]] == NO_FIGHTER:
            grid.occupants[cells[index]] = index
    return cells


def validate_start_cells(setup: ThreeSSetup) -> Iterator[str]:
    grid = setup.map.build_grid()
    for index, cell in enumerate(compute_start_cells(setup, grid)):
        sheet, occupant = setup.sheets[index], grid.occupants[cell]
        if sheet.near and (grid.kinds[cell] != FLOOR or occupant != index):
            yield f"{sheet.name}: the map has no room left"
        elif grid.kinds[cell] != FLOOR:
            yield f"{sheet.name}: cannot start at {sheet.at} ({grid.terrains[cell].name})"
        elif occupant != index:
            yield f"{sheet.name}: {setup.sheets[occupant].name} starts at {sheet.at} already"


def assign_start_cells(setup: ThreeSSetup, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give `at` to the `entries` that lack it, grouped by side and far from the other sides."""
    grid = setup.map.build_grid()
    anchors: dict[str, int] = {}
    for sheet, cell in zip(setup.sheets, compute_start_cells(setup, grid), strict=True):
        anchors.setdefault(normalize_name_keeping_accents(setup.get_side(sheet)), cell)
    raw_sheets = [_merge_preset(setup, entry) for entry in entries]
    sides = [
        normalize_name_keeping_accents(str(raw.get("side") or raw.get("name") or f"#{index}"))
        for index, raw in enumerate(raw_sheets)
    ]
    for raw_sheet, side in zip(raw_sheets, sides, strict=True):
        cell_names = raw_sheet.get("at")
        for name in cell_names if isinstance(cell_names, list) else [cell_names]:
            if isinstance(name, str) and normalize_name(name) in grid.names:
                cell = grid.names.index(normalize_name(name))
                grid.occupants[cell] = RESERVED_OCCUPANT
                anchors.setdefault(side, cell)
    # Fighters that are already in the fight may have left their starting cells.
    near = {"near": True} if setup.sheets else {}
    results = []
    for entry, raw_sheet, side in zip(entries, raw_sheets, sides, strict=True):
        if raw_sheet.get("at"):
            results.append(entry)
            continue
        if side not in anchors:
            anchors[side] = _choose_anchor(grid, list(anchors.values()))
        count = raw_sheet.get("count", 1)
        is_group = isinstance(count, int) and 1 < count <= limits.MAX_FIGHTERS
        cells = [_allocate_cell(grid, anchors[side]) for _ in range(count if is_group else 1)]
        fields = {key: entry[key] for key in entry if normalize_name(key) not in ("at", *near)}
        results.append({**fields, "at": cells if is_group else cells[0], **near})
    return results


def _merge_preset(setup: ThreeSSetup, entry: dict[str, Any]) -> dict[str, Any]:
    overrides = {normalize_name(raw_key): value for raw_key, value in entry.items()}
    preset = find_row(str(overrides.get("preset", "")), setup.tables.presets) or {}
    return {normalize_name(raw_key): value for raw_key, value in preset.items()} | overrides


def _choose_anchor(grid: Grid, anchors: list[int]) -> int:
    """Return the floor cell furthest from `anchors`, or a corner of the largest room if none."""
    if not anchors:
        return _find_main_room_corner(grid)
    distance_map = grid.compute_floor_map(anchors)
    return max(distance_map.cells, key=lambda cell: (distance_map.distances[cell], cell))


def _find_main_room_corner(grid: Grid) -> int:
    visited: set[int] = set()
    largest = [0]
    for cell, kind in enumerate(grid.kinds):
        if kind == FLOOR and cell not in visited:
            room = grid.compute_floor_map([cell]).cells
            visited.update(room)
            largest = max(largest, room, key=len)
    return largest[0]


def _allocate_cell(grid: Grid, anchor: int) -> str:
    """Reserve the free cell nearest to `anchor`; on a full map, `anchor`, which fails later."""
    free_cell = grid.find_nearest_free(anchor)
    cell = anchor if free_cell == NO_CELL else free_cell
    grid.occupants[cell] = RESERVED_OCCUPANT
    return grid.names[cell]
