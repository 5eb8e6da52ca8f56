"""The rows of the library of custom systems."""

from dataclasses import asdict, dataclass, fields

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from statplay.errors import Illegal, NotFound, Stale
from statplay.kit.formatting import quote_value
from statplay.kit.name_matching import normalize_name
from statplay.storage.database import Database
from statplay.storage.schema import saved_systems

MAX_SAVED_SYSTEMS = 200


@dataclass(frozen=True)
class SystemSummary:
    id: str
    title: str
    summary: str
    author: str


@dataclass(frozen=True)
class SavedSystem(SystemSummary):
    text: str
    revision: int


class SavedSystems:
    def __init__(self, database: Database) -> None:
        self._database = database

    def list_summaries(self) -> list[SystemSummary]:
        query = select(*(saved_systems.c[field.name] for field in fields(SystemSummary)))
        with self._database.connect() as connection:
            return [SystemSummary(*row) for row in connection.execute(query.order_by(saved_systems.c.name_key))]

    def find_system(self, name: str) -> SavedSystem | None:
        """Return the row whose id equals `name` after normalization."""
        if not name.isprintable():
            return None
        query = select(*(saved_systems.c[field.name] for field in fields(SavedSystem)))
        with self._database.connect() as connection:
            row = connection.execute(query.where(saved_systems.c.name_key == normalize_name(name))).first()
        return SavedSystem(*row) if row else None

    def get_system(self, name: str) -> SavedSystem:
        if system := self.find_system(name):
            return system
        raise NotFound(f"no system {quote_value(name)} in the library")

    def try_insert(self, system: SavedSystem) -> bool:
        """Return False if `system.id` is in use."""
        try:
            with self._database.begin() as connection:
                if (
                    connection.execute(select(func.count()).select_from(saved_systems)).scalar_one()
                    >= MAX_SAVED_SYSTEMS
                ):
                    raise Illegal(f"the library is at its limit of {MAX_SAVED_SYSTEMS} systems; remove one first")
                connection.execute(insert(saved_systems).values(name_key=normalize_name(system.id), **asdict(system)))
        except IntegrityError:
            return False
        return True

    def update_system(self, system: SavedSystem) -> None:
        """Replace the row, provided that its revision is `system.revision - 1`."""
        is_previous = (saved_systems.c.id == system.id) & (saved_systems.c.revision == system.revision - 1)
        with self._database.begin() as connection:
            row_count = connection.execute(update(saved_systems).where(is_previous).values(asdict(system))).rowcount
        if not row_count:
            raise Stale(
                f"{quote_value(system.id)} was changed or removed after you opened it."
                " Save yours as a new system, or open it again."
            )

    def delete_system(self, name: str) -> None:
        system_id = self.get_system(name).id
        with self._database.begin() as connection:
            connection.execute(delete(saved_systems).where(saved_systems.c.id == system_id))
