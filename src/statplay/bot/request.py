"""The context of one Discord interaction."""

from dataclasses import dataclass, field
from functools import cached_property

from statplay.bot.channel_game import ChannelGame, Member
from statplay.errors import Forbidden, NotFound, Stale
from statplay.referee.principal import Principal
from statplay.storage.store import Store


@dataclass(frozen=True)
class BotRequest:
    """`game_key` identifies the game whose component was used; it is None for a command."""

    store: Store
    guild: str
    channel: str
    member: Member
    token: str
    is_moderator: bool = False
    game_key: str | None = None
    form: dict[str, str] = field(default_factory=dict)

    @cached_property
    def game(self) -> ChannelGame:
        game = ChannelGame.find(self.store, self.channel)
        if game is None or game.row.guild != self.guild:
            raise NotFound("there is no fight in this channel; start one with /fight start")
        if self.game_key not in (None, game.row.key):
            raise Stale("that belongs to an earlier fight; /status shows the present one")
        return game

    @cached_property
    def principal(self) -> Principal:
        fighters = frozenset(self.game.get_member_sheets(self.member))
        return Principal(self.member.name, self.is_gm, fighters)

    @property
    def is_gm(self) -> bool:
        return self.member.user == self.game.row.gm

    def require_gm(self, action: str) -> None:
        # Not `principal`, which would parse the fight.
        Principal(self.member.name, self.is_gm).require_gm(action)

    def require_gm_or_moderator(self, action: str) -> None:
        if not (self.is_moderator or self.is_gm):
            raise Forbidden(f"only the GM, or someone who can manage this channel, may {action}")
