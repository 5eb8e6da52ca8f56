"""A restored open fight has a new dice secret, and its earlier rolls still verify."""

import json
from itertools import islice

import pytest

from statplay.errors import Invalid
from statplay.referee.entry import Entry
from statplay.referee.exports import export, verify
from statplay.storage.backup import create_backup, restore_backup


def play_rolls(fight):
    fight.refresh()
    assert any(post.entry.dice for post in list(islice(fight.play_out(), 2)))


def restore_new_backup(store, directory):
    create_backup(store.database, directory / "backup", overwrite=True)
    restore_backup(store.database, directory / "backup", replace=True)


def count_rolls(fight):
    return sum(len(entry.dice) for entry in fight.record.iter_entries())


def test_a_revealed_secret_is_replaced_even_in_a_fight_object_that_is_in_use(store, tmp_path):
    fight = store.start("barrens", "duel")
    play_rolls(fight)
    create_backup(store.database, tmp_path / "backup")
    revealed_secret = fight.play("gm end draw").entry.data["secret"]
    restore_backup(store.database, tmp_path / "backup", replace=True)
    play_rolls(fight)
    assert fight.play("gm end draw").entry.data["secret"] != revealed_secret
    report = verify(export(fight))
    assert (report.checked, report.unchecked) == (count_rolls(fight), 0)


def test_every_secret_stays_hidden_until_the_close_and_then_verifies(sqlite_store, tmp_path):
    fight, secrets = sqlite_store.start("barrens", "duel"), set()
    for _ in range(2):
        play_rolls(fight)
        secrets.add(fight.record.secret.hex())
        restore_new_backup(sqlite_store, tmp_path)
    play_rolls(fight)
    secrets.add(fight.record.secret.hex())
    assert len(secrets) == 3
    assert not any(secret in export(fight) for secret in secrets)
    assert verify(export(fight)).unchecked == count_rolls(fight)

    fight.play("gm end draw")
    closed_record = export(fight)
    restore_new_backup(sqlite_store, tmp_path)
    assert export(sqlite_store.open("duel")) == closed_record
    report = verify(export(sqlite_store.import_record(closed_record, "copy")))
    assert (report.checked, report.unchecked) == (count_rolls(fight), 0)


def test_only_the_rolls_before_an_import_of_an_open_fight_stay_unchecked(sqlite_store, tmp_path):
    original = sqlite_store.start("barrens", "duel")
    play_rolls(original)
    restore_new_backup(sqlite_store, tmp_path)
    copy = sqlite_store.import_record(export(original), "copy")
    play_rolls(copy)
    restore_new_backup(sqlite_store, tmp_path)
    copy.play("gm end draw")
    report = verify(export(copy))
    assert report.unchecked == count_rolls(original)
    assert report.checked == count_rolls(copy) - count_rolls(original) > 0


@pytest.mark.parametrize("forged_value", ["00" * 32, "00", None])
def test_a_forged_previous_secret_fails_verification(sqlite_store, tmp_path, forged_value):
    fight = sqlite_store.start("barrens", "duel")
    restore_new_backup(sqlite_store, tmp_path)
    fight.play("gm end draw")
    document = json.loads(export(fight))
    document["entries"][1]["data"]["previous_secret"] = forged_value
    previous_hash = ""
    for stored in document["entries"]:
        previous_hash = stored["hash"] = Entry.model_validate(stored).compute_hash(previous_hash)
    with pytest.raises(Invalid, match="entry #1 reveals a secret other than"):
        verify(json.dumps(document))
