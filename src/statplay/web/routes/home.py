"""The health check and the host's key."""

from fastapi import APIRouter
from pydantic import BaseModel

from statplay.web.dependencies import AppStateDep, HostSeat

router = APIRouter(tags=["server"])


class HostKey(BaseModel):
    key: str


@router.get("/healthz", name="health")
def check_health(state: AppStateDep) -> dict[str, str]:
    """Respond with 503 if the database is unavailable."""
    state.store.check_connection()
    return {"status": "ok"}


@router.post("/api/host/key")
def renew_host_key(state: AppStateDep, host: HostSeat) -> HostKey:
    """Replace the host's key. The home page calls this, so that a host's link is single-use."""
    return HostKey(key=state.seats.renew_host_key(host.id))


@router.delete("/api/host/key", status_code=204)
def revoke_host_key(state: AppStateDep, host: HostSeat) -> None:
    state.seats.revoke(host.id)
