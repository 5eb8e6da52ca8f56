"""State that persists between fights: rosters, progression, dungeon runs and tournaments."""
