"""Links to the web front end."""


def build_seat_link(base_url: str, key: str, fight_id: str | None) -> str:
    """Put `key` in the fragment, which a browser sends to no server, log or referrer."""
    page = f"/table/{fight_id}" if fight_id else "/"
    return f"{base_url.rstrip('/')}{page}#key={key}"
