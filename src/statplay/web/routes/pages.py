"""The routes of the HTML pages. Path parameters become template variables."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from statplay.registry import iter_systems
from statplay.web.pages import render_page

router = APIRouter(include_in_schema=False)


def _add_page(path: str, template: str, kind: str = "") -> None:
    @router.get(path)
    def render_template(request: Request) -> HTMLResponse:
        return render_page(request, template, kind=kind)


@router.get("/dungeons/new")
def render_new_dungeon_page(request: Request) -> HTMLResponse:
    switches = {system.id: system.progression.dungeon_rules for system in iter_systems()}
    supported = [system for system in iter_systems() if switches[system.id] is not None]
    return render_page(request, "campaign/new_dungeon.html", systems=supported, switches=switches)


_add_page("/", "home.html")
_add_page("/new", "new.html")
_add_page("/editor", "editor.html")
_add_page("/lab", "lab.html")
_add_page("/rules", "systems.html")
_add_page("/verify", "verify.html")
_add_page("/table/{fight_id}", "table.html")
_add_page("/join/{fight_id}", "join.html")
_add_page("/tournaments/new", "campaign/new_tournament.html")
_add_page("/rosters/{item_id}/characters/{character_id}", "campaign/character.html", "roster")
for _kind in ("roster", "dungeon", "tournament"):
    _add_page(f"/{_kind}s", f"campaign/{_kind}s.html")
    _add_page(f"/{_kind}s/{{item_id}}", f"campaign/{_kind}.html", _kind)
