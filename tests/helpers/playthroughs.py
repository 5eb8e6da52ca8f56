"""Play scripted moves: a playthrough's .toml and .moves files, whose posts are in its .txt file."""

import statplay


def run_playthrough(directory):
    fight = statplay.load(directory / "playthrough.toml")
    posts = fight.play_lines((directory / "playthrough.moves").read_text(encoding="utf-8"))
    # A post's first line holds its hash, which differs in every fight.
    return [line for post in posts for line in str(post).splitlines()[1:]]


def play_next_move(fight, *moves):
    """Play `moves`, then one move by tactics, and return that move's canonical text."""
    for move in moves:
        fight.play(move)
    return next(fight.play_out()).entry.canonical_text


def load_expected_lines(directory):
    return (directory / "playthrough.txt").read_text(encoding="utf-8").splitlines()
