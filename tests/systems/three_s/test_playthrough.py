from pathlib import Path

import statplay

TEST_DIRECTORY = Path(__file__).parent


def test_playthrough_matches_recording():
    fight = statplay.load(TEST_DIRECTORY / "playthrough.toml")
    posts = fight.play_lines((TEST_DIRECTORY / "playthrough.moves").read_text(encoding="utf-8"))
    # A post's first line contains its hash, which differs in every fight.
    transcript = "".join(str(post).partition("\n")[2] + "\n\n" for post in posts)
    expected = (TEST_DIRECTORY / "playthrough.txt").read_text(encoding="utf-8")
    assert transcript.strip() == expected.strip()
    assert fight.status()["winner"] == "Delvers"
