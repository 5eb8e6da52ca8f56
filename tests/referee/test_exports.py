import json

import pytest

from statplay.errors import Forbidden, Invalid, Unreadable
from statplay.referee.committed_dice import compute_face
from statplay.referee.entry import Entry
from statplay.referee.exports import export, verify
from statplay.referee.principal import Principal
from tests.helpers.support import build_npc, play_moves, start_fight


def play_sample_fight(*extra_moves):
    fight = start_fight("spix", build_npc("Ann", hp=50), build_npc("Bob", hp=50))
    play_moves(fight, "Ann Bob", "Bob Ann 1 2 3", "Ann Bob", "gm undo", "Ann Bob", *extra_moves)
    return fight


def build_forged_export(fight, change):
    """Apply `change` to the exported entries, and recompute every hash."""
    document, previous = json.loads(export(fight)), ""
    change(document["entries"])
    for number, entry in enumerate(document["entries"]):
        entry["number"] = number
        entry["hash"] = previous = Entry.model_validate(entry).compute_hash(previous)
    return json.dumps(document)


def test_a_closed_fight_has_every_referee_roll_checked():
    report = verify(export(play_sample_fight("gm end")))
    assert (report.checked, report.unchecked, report.reported) == (3, 0, 1)


def test_an_open_fight_holds_no_secret_and_its_dice_are_unchecked():
    fight = play_sample_fight()
    assert fight.record.secret.hex() not in export(fight)
    assert (verify(export(fight)).checked, verify(export(fight)).unchecked) == (0, 3)


def test_layout_is_not_tampering():
    document = json.loads(export(play_sample_fight("gm note née", "gm end")))
    resaved = "\ufeff" + json.dumps(document, indent=4, sort_keys=True).replace("\n", "\r\n")
    assert verify(resaved).checked == 3


def test_a_changed_face_names_its_entry():
    text = export(play_sample_fight("gm end")).replace('"faces": [1, 2, 3]', '"faces": [6, 2, 3]')
    with pytest.raises(Invalid, match="entry #2 has been altered"):
        verify(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda entries: entries[1]["dice"][0].update(faces=[7, 7, 7]), "#1 has a face that does not follow"),
        (lambda entries: entries[5]["dice"][0]["draw"].update(index=9), "#5 skips or repeats"),
        (lambda entries: entries[6]["data"].update(secret="00" * 32), "#6 reveals a secret other than"),
        (lambda entries: entries[4]["changes"].pop("drawn.0.move"), "#4 is not the exact reverse"),
        (lambda entries: entries.pop(2), "#2 does not start from the state"),
        (lambda entries: entries.append({**entries[2]}), "#7 comes after the fight was closed"),
        (lambda entries: entries[0]["changes"].update(order=[None, [0, 0]]), "#0 is not an entry"),
    ],
)
def test_a_forgery_with_recomputed_hashes_is_detected(change, message):
    with pytest.raises(Invalid, match=message):
        verify(build_forged_export(play_sample_fight("gm end"), change))


@pytest.mark.parametrize(
    ("text", "message"), [("{", "is not JSON"), ("[]", "is not a record"), ('{"format": "statplay-record"}', "newer")]
)
def test_text_that_is_not_a_record_is_rejected(text, message):
    with pytest.raises(Unreadable, match=message):
        verify(text)


def test_an_imported_open_fight_goes_on_with_newly_committed_dice(store):
    original = play_sample_fight()
    fight = store.import_record(export(original), "copy")
    assert fight.status()["fighters"] == original.status()["fighters"]
    assert fight.record.secret != original.record.secret
    play_moves(fight, "gm undo", "Ann Bob", "gm end")
    report = verify(export(fight))
    assert (report.checked, report.unchecked) == (1, 3)


def test_an_imported_closed_fight_exports_as_it_came(store):
    text = export(play_sample_fight("gm end"))
    assert export(store.import_record(text, "copy")) == text


def test_only_the_gm_exports_an_open_fight_with_a_secret_npc():
    fight = play_sample_fight("gm add Shade npc=true secret=true", "gm undo")
    with pytest.raises(Forbidden):
        export(fight, Principal("Robin"))
    fight.play("gm end")
    assert verify(export(fight, Principal("Robin"))).secret


def test_committed_dice_are_even():
    faces = [compute_face(bytes(32), "0", "move", index, 6) for index in range(6000)]
    assert all(900 < faces.count(face) < 1100 for face in range(1, 7))
