"""The line editor of `play`: history, completion, and a toolbar with the fighters to act."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory

from statplay.kit.formatting import format_list
from statplay.parsing.chat import is_chat
from statplay.paths import get_data_directory
from statplay.referee.completion import list_completions
from statplay.referee.fight import Fight


class _MoveCompleter(Completer):
    def __init__(self, fight: Fight, commands: list[str]) -> None:
        self.fight = fight
        self.commands = commands

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterable[Completion]:
        prefix = document.current_line_before_cursor
        commands = [command for command in self.commands if command.startswith(prefix.lower())]
        for completion in list_completions(self.fight.fight_state, prefix) + commands:
            yield Completion(f"{completion} ", -len(prefix), display=completion)


class _MoveHistory(FileHistory):
    def append_string(self, string: str) -> None:
        # Pasted chat may contain whispers, so never store it.
        if not is_chat(string):
            # In a read-only data directory, the history is kept in memory only.
            with suppress(OSError):
                super().append_string(string)


def iter_typed_inputs(fight: Fight, commands: list[str], get_prompt: Callable[[], str]) -> Iterator[str]:
    """Yield each input: one line, or all the lines of a paste."""

    def format_toolbar() -> str:
        names = [fighter.name for fighter in fight.fight_state.get_pending_fighters()]
        to_act = f"to act: {format_list(names, max_count=12)}" if names else "the fight is over"
        return f" Round {fight.fight_state.battle.round}, {to_act}"

    session: PromptSession[str] = PromptSession(
        history=_MoveHistory(get_data_directory() / "history.txt"),
        completer=_MoveCompleter(fight, commands),
        complete_while_typing=False,
        bottom_toolbar=format_toolbar,
    )
    while True:
        try:
            yield session.prompt(get_prompt())
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
