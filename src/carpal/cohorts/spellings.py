"""The usual ways of writing a missing value, yes and no, sex, side and grade."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


def _set(spellings: str) -> frozenset[str]:
    return frozenset(spellings.split("|"))


# "None" is not among them: it is a grade.
MISSING = _set(
    "|na|n/a|n.a.|n.a|n\\a|<na>|#n/a|nan|nat|null|#null!|\\n|nd|n/d|n.d.|nk|unk|unknown|missing|blank|.|..|...|-|--|---"
    "|–|—|?|??|not done|not recorded|not available|not known|not applicable|not measured|not tested|not assessed"
    "|no data|#div/0!|#value!|#ref!|#num!|ni|nask|asku|navu"
)
NO_RESPONSE = _set(
    "nr|n.r.|n/r|absent|abs|no response|not elicited|not evoked|not obtainable|unobtainable|unrecordable"
)

SIDES = {
    "right": _set("right|r|rt|rh|right hand|right wrist|rechts|droite|derecha|dexter"),
    "left": _set("left|l|lt|lh|left hand|left wrist|links|gauche|izquierda|sinister"),
}
FAMILIES = (
    {
        "no": _set("no|n|0|false|f|unchecked|absent|negative|neg|none|nein|non|nee|não|falsch|faux|falso"),
        "yes": _set("yes|y|1|true|t|checked|present|positive|pos|+|ja|oui|si|sí|sim|wahr|vrai|verdadero"),
    },
    {
        "male": _set("male|m|man|men|männlich|homme|masculino|masculin"),
        "female": _set("female|f|woman|women|w|weiblich|femme|femenino|feminino|féminin"),
    },
    SIDES,
    {"mild": _set("mild"), "moderate": _set("moderate|mod"), "severe": _set("severe|sev")},
)

_WHOLE = re.compile(r"\+?0*(\d+)([.,]0*)?")


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text for comparing: one case, single spaces, and 1 for 1.0 or 01."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").casefold().split()).strip("'\"")
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def family_of(levels: Iterable[str]) -> dict[str, frozenset[str]] | None:
    """The family in which each level is a spelling of a different member, if there is one."""
    folded = [fold(level) for level in levels]
    for family in FAMILIES:
        members = {member for member, spellings in family.items() for level in folded if level in spellings}
        if len(members) == len(folded) and all(any(level in s for s in family.values()) for level in folded):
            return family
    return None
