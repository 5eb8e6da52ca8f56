"""Access links to a roster, a dungeon or a tournament."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request
from pydantic import BaseModel, Field

from statplay.campaign.links import CampaignKind, Grantee, LinkRole, get_key_fingerprint
from statplay.errors import Illegal, NotFound
from statplay.web.campaign_dependencies import CampaignContext, HexId, authorize_campaign
from statplay.web.dependencies import BEARER_AUTH

router = APIRouter(prefix="/api/links/{kind}/{item_id}", tags=["links"], dependencies=[BEARER_AUTH])


async def _require_gm(request: Request, kind: CampaignKind, item_id: HexId) -> CampaignContext:
    return (await authorize_campaign(request, kind, item_id)).require_gm()


CampaignGm = Annotated[CampaignContext, Depends(_require_gm)]
GranteeId = Annotated[str, Path(pattern="^[0-9a-z]{1,32}$")]


class GranteeView(BaseModel):
    id: str
    name: str
    role: LinkRole
    mark: str | None = Field(description="The current key's fingerprint, if any.")


class NewLink(BaseModel):
    """`key` cannot be retrieved again."""

    holder: str
    mark: str
    key: str
    link: str


@router.get("")
def list_holders(caller: CampaignGm) -> list[GranteeView]:
    return [GranteeView(**grantee._asdict(), mark=mark) for grantee, mark in caller.links.load_fingerprints().items()]


@router.post("", status_code=201)
def make_missing_links(request: Request, caller: CampaignGm) -> list[NewLink]:
    """Issue a link for the spectators and for each player that has none."""
    return _build_links(caller, caller.links.issue_missing_keys(), request)


@router.post("/{holder}", status_code=201)
def renew_link(request: Request, caller: CampaignGm, holder: GranteeId) -> NewLink:
    """Replace a link. The previous link and its seat keys are revoked."""
    keys = caller.links.issue_keys([_get_grantee(caller, holder)], by_host=caller.key is None)
    return _build_links(caller, keys, request)[0]


@router.delete("/{holder}", status_code=204)
def revoke_link(caller: CampaignGm, holder: GranteeId) -> None:
    if caller.key and holder == caller.grantee.id:
        raise Illegal("that is the link in use here; replace it instead")
    caller.links.revoke_key(_get_grantee(caller, holder))


def _get_grantee(caller: CampaignContext, grantee_id: str) -> Grantee:
    for grantee in caller.links.load_fingerprints():
        if grantee.id == grantee_id:
            return grantee
    raise NotFound(f"this {caller.links.kind} has no such player")


def _build_links(caller: CampaignContext, keys: dict[Grantee, str], request: Request) -> list[NewLink]:
    base_url, links = caller.state.get_base_url(request), []
    for grantee, key in keys.items():
        url = caller.links.build_url(base_url, key)
        links.append(NewLink(holder=grantee.id, mark=get_key_fingerprint(key), key=key, link=url))
    return links
