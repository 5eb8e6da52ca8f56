import re

from hypothesis import given
from hypothesis import strategies as st

from statplay.kit.text import Heading, Preformatted, Span, Table, line
from statplay.rendering.discord import render_messages
from statplay.rendering.splitting import measure_length

MAX_LENGTH = 120
words = st.lists(
    st.sampled_from(["@everyone", "<@1>", "```", "**", "||", "\n", "# ", "😀", "x" * 70, ". ", "é"]), max_size=12
).map("".join)
lines = st.lists(st.builds(Span, words, st.sampled_from(["plain", "name", "emote"])), max_size=4)
tables = st.builds(Table, st.tuples(words, words), st.lists(st.tuples(words, words), max_size=6))
blocks = st.lists(lines | tables | st.builds(Preformatted, st.lists(words, max_size=6)), max_size=5)


@given(blocks)
def test_any_text_is_split_to_fit_with_its_fences_closed_and_nothing_live(sample):
    for message in render_messages(sample, MAX_LENGTH):
        assert 0 < measure_length(message) <= MAX_LENGTH
        pieces = re.split(r"(?m)^```$", message)
        assert len(pieces) % 2
        assert not any("`" in code for code in pieces[1::2])
        assert not any(re.search(r"@everyone|<@1|(?<!\\)[|#`]", prose) for prose in pieces[::2])


@given(st.lists(lines, max_size=5))
def test_splitting_loses_no_letter(sample):
    def extract_letters(text):
        return re.sub(r"[^\w😀]", "", text)

    full_text = "".join(span.text for spans in sample for span in spans)
    assert extract_letters("".join(render_messages(sample, MAX_LENGTH))) == extract_letters(full_text)


def test_a_table_is_aligned_in_a_code_block():
    table = Table(["Fighter", "HP"], [["Vol", 9], ["Thrum", 18]])
    assert render_messages([Heading("Duel"), table, line("Next: ", Span("Vol", "name"))]) == [
        "### Duel\n```\nFighter  HP\nVol       9\nThrum    18\n```\nNext: **Vol**"
    ]
