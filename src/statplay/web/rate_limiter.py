"""Token-bucket rate limiter, keyed by client address and access key."""

import time

from cachetools import LRUCache

BURST_SECONDS = 6
MAX_CLIENT_COUNT = 50_000
# An address and a registered access key, or "".
type Client = tuple[str, str]


class RateLimiter:
    """Only a registered key has a separate bucket, so guessing keys yields no extra tokens."""

    def __init__(self, requests_per_second: float) -> None:
        self.requests_per_second = requests_per_second
        self.capacity = requests_per_second * BURST_SECONDS
        # Each value is a token count and the time of its last update.
        self._buckets = LRUCache[Client, tuple[float, float]](MAX_CLIENT_COUNT)

    def try_acquire(self, address: str, key: str = "", cost: float = 1) -> bool:
        client = (address, key) if (address, key) in self._buckets else (address, "")
        token_count = self._get_token_count(client)
        if token_count >= cost:
            self._buckets[client] = (token_count - cost, time.monotonic())
        return token_count >= cost

    def register_key(self, address: str, key: str) -> None:
        """Create a bucket for the valid `key`, and refund its first request to `address`."""
        if (address, key) not in self._buckets:
            now = time.monotonic()
            self._buckets[address, key] = (self.capacity, now)
            self._buckets[address, ""] = (self._get_token_count((address, "")) + 1, now)

    def _get_token_count(self, client: Client) -> float:
        now = time.monotonic()
        token_count, updated_at = self._buckets.get(client, (self.capacity, now))
        return min(self.capacity, token_count + (now - updated_at) * self.requests_per_second)
