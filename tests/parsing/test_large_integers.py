"""An integer of any size is refused with a message, wherever it is written."""

import pytest

from statplay.errors import Invalid, StatplayError
from tests.helpers.support import build_npc, run_cli, start_fight

LITERALS = ["0x" + "f" * 9000, "0o" + "7" * 9000, "0b" + "1" * 20_000, "9" * 9000, "9" * 400]
any_literal = pytest.mark.parametrize("literal", LITERALS, ids=lambda text: text[:3])


@any_literal
@pytest.mark.parametrize(
    "arguments",
    [["check"], ["rules"], ["roster", "import"], ["dungeon", "odds"], ["tournament", "start"]],
    ids=" ".join,
)
def test_in_a_toml_file(tmp_path, arguments, literal):
    path = tmp_path / "large.toml"
    path.write_text(f'system = "spix"\n[[fighters]]\nname = "Ann"\nhp = {literal}\n')
    result = run_cli(*arguments, path)
    assert result.exit_code == 1
    assert '"fighters.1.hp" is too large' in result.stderr or "too long" in result.stderr


@any_literal
@pytest.mark.parametrize("row", ["Ann,mage,{},", "Ann,mage,1,[{}]"])
def test_in_a_csv_cell(tmp_path, row, literal):
    path = tmp_path / "large.csv"
    path.write_text("name,class,might,aliases\n" + row.format(literal))
    result = run_cli("roster", "import", path, "--system", "spix")
    assert result.exit_code == 1
    assert "large.csv:2" in result.stderr


@pytest.mark.parametrize("literal", ["0x" + "f" * 3900, "9" * 3900], ids=["hex", "decimal"])
@pytest.mark.parametrize(
    "move",
    [
        "gm set Ann hp {}",
        "gm set Ann phy {}",
        "gm add Cy npc=true hp={}",
        'gm add {{ name = "Cy", count = {} }}',
        "gm damage Ann {}",
        "gm accept {}",
        "Ann attack Bo [{}]",
        "Ann attack Bo +{}",
    ],
)
def test_in_a_move(move, literal):
    with pytest.raises(StatplayError) as error:
        start_fight("adventurer", build_npc("Ann", hp=9), build_npc("Bo", hp=9)).play(move.format(literal))
    assert len(str(error.value)) < 500


def test_in_python_data():
    with pytest.raises(Invalid, match="hp must be at most"):
        start_fight("adventurer", build_npc("Ann", hp=16**9000), build_npc("Bo", hp=9))
