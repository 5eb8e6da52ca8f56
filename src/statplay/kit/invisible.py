"""Characters that render as nothing, so that a reader cannot retype them."""

import re

# These affect how adjacent emoji and non-Latin letters render: ZWNJ, ZWJ, direction marks,
# the combining grapheme joiner, variation selectors, format controls of scripts, and flag tags.
_CONTEXTUAL = (
    "\u034f\u061c\u180b-\u180f\u200c-\u200f\ufe00-\ufe0f\U0001bca0-\U0001bca3\U000e0020-\U000e007f\U000e0100-\U000e01ef"
)
# Unicode's Default_Ignorable_Code_Point, which `unicodedata` lacks; also the interlinear
# annotation characters and the blank Braille pattern.
_INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_INVISIBLE_RUN = re.compile(f"[{_INVISIBLE}]+")
_NOT_CONTEXTUAL = re.compile(f"[^{_CONTEXTUAL}]")


def has_invisible(text: str) -> bool:
    return _INVISIBLE_RUN.search(text) is not None


def remove_invisible(text: str) -> str:
    """Remove every invisible character, for comparison."""
    return _INVISIBLE_RUN.sub("", text)


def remove_stray_invisible(text: str) -> str:
    """Remove invisible characters for display, except those that an emoji or a script may need."""

    def filter_run(run: re.Match[str]) -> str:
        neighbors = text[max(run.start() - 1, 0) : run.start()] + text[run.end() : run.end() + 1]
        return "" if neighbors.isascii() else _NOT_CONTEXTUAL.sub("", run[0])

    return _INVISIBLE_RUN.sub(filter_run, text)
