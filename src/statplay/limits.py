"""Input size limits. docs/fight-files.md lists them for users."""

from typing import Final

MAX_FIGHTERS: Final = 500
MAX_HP: Final = 100_000
# The magnitude of any integer in a file or a request.
MAX_INTEGER_BITS: Final = 63
MAX_ENTRIES: Final = 100_000
MAX_FIGHT_FILE_BYTES: Final = 1_000_000
MAX_MOVES_FILE_BYTES: Final = 10_000_000
MAX_RECORD_BYTES: Final = 500_000_000
MAX_CHAT_LOG_BYTES: Final = 100 * 2**20
MAX_PASTE_BYTES: Final = 1_000_000
MAX_PASTE_LINES: Final = 5_000
MAX_MOVE_LENGTH: Final = 4_000
MAX_NAME_LENGTH: Final = 60
MAX_FIGHT_NAME_LENGTH: Final = 200
MAX_TABLE_ROWS: Final = 500
MAX_MODIFIER: Final = 100
MAX_DICE: Final = 1_000
MAX_DIE_SIDES: Final = 10_000
# For the distribution that `roll --odds` lists.
MAX_TOTALS: Final = 10_000
# For one `gm auto`.
MAX_AUTO_MOVES: Final = 1_000
# A fight played by tactics counts as unfinished after this round.
MAX_ROUNDS: Final = 200
