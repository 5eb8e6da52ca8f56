"""Draws a board in plain characters, for a forum's [code] block or Discord."""

from collections.abc import Mapping
from string import ascii_uppercase

from statplay.kit.board import Board, Cell
from statplay.kit.name_matching import normalize_name
from statplay.kit.text import Block, Preformatted, Span, line

# Zero is omitted because it resembles the letter O.
SYMBOLS = ascii_uppercase + "123456789"


def assign_symbols(board: Board, names: Mapping[int, str]) -> dict[int, str]:
    """Assign each fighter a symbol, preferably from its name: 2 for Orc 2, or else its initial.

    Once single characters run out, the symbol is the fighter's 1-based number.
    """
    taken = {*board.symbols, *(cell.symbol for row in board.rows for cell in row)}
    free = [symbol for symbol in SYMBOLS if symbol not in taken]
    symbols_by_index = {}
    for index, name in names.items():
        last = name.rpartition(" ")[2]
        preferred = [last if last.isdecimal() else "", *normalize_name(name).upper(), *free]
        symbol = next((option for option in preferred if option in free), f"{index + 1:02}")
        free = [other for other in free if other != symbol]
        symbols_by_index[index] = symbol
    return symbols_by_index


def draw_board(board: Board, names: Mapping[int, str]) -> list[Block]:
    """Draw the map and its legend. `names` includes every fighter, so that symbols are stable."""
    symbols = assign_symbols(board, names)
    cells = [cell for row in board.rows for cell in row]
    cell_names = {cell.fighter: cell.name for cell in cells if cell.fighter is not None}
    width = max((len(symbols[index]) for index in cell_names), default=1)
    margin = max(map(len, board.row_labels))

    def format_row(label: str, row: list[str]) -> str:
        return " ".join([label.rjust(margin), *[symbol.rjust(width) for symbol in row]])

    def get_symbol(cell: Cell) -> str:
        return cell.symbol if cell.fighter is None else symbols[cell.fighter]

    labelled_rows = zip(board.row_labels, board.rows, strict=True)
    rows = [format_row(label, list(map(get_symbol, row))) for label, row in labelled_rows]
    fighters = [f"{symbols[i]} {names[i]} ({cell_names[i]})" for i in sorted(cell_names)]
    terrain = dict.fromkeys(f"{cell.symbol} {cell.meaning}" for cell in cells if cell.meaning)
    legend = [line(Span(", ".join(part), "dim")) for part in (fighters, terrain) if part]
    return [Preformatted([*rows, format_row("", board.column_labels)]), *legend]
