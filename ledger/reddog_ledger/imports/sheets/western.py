"""Whether text that was decoded as Windows-1252 reads as a Western language.

Any bytes can be decoded so, and nothing in a file says whether that is right. But another
encoding's letters come out as symbols, or in places where no Western language has them.
"""

import re
from functools import lru_cache

# Icelandic is left out, as its letters are where the Turkish encoding has its own.
_ALPHABETS = [
    frozenset(letters)
    for letters in (
        "àâæçéèêëîïôœùûüÿ",  # French
        "äöüßé",  # German
        "áéíóúüñ",  # Spanish
        "áàâãçéêíóôõúü",  # Portuguese
        "àçèéìíïòóùúü",  # Italian and Catalan
        "åäöæøéü",  # Nordic
        "áäéíóöúüšž",  # Central European letters that have the same bytes in Windows-1250
    )
]
_SMALL, _CAPITAL = "a-zß-öø-ÿœšž", "A-ZÀ-ÖØ-ÞŒŠŽŸ"
_LETTER, _CONSONANT = f"[{_SMALL}{_CAPITAL}]", "[b-df-hj-np-tv-xz]"
_PUNCTUATION = "\xa0‘’“”„«»–—…•·°€£¥§®©™×½¼¾¡¿´"  # noqa: RUF001
_HARMLESS = re.compile(
    rf"\b(n[º°]|mª|[0-9]+[ºª]|sûre?|dû)(?!{_LETTER})|(?<={_LETTER})’(s|t|d|m|ll|re|ve)\b|(?<=s)’"
    r"|\b(qu|dell|all|nell|sant)’",
    re.IGNORECASE,
)
_STRAY_SYMBOLS = (
    f"[^\0-\x7f{_SMALL}{_CAPITAL}{_PUNCTUATION}]",
    rf"[^\0-\x7f\xa0]{{4}}|[^\0-\x7f{_SMALL}{_CAPITAL}\xa0]{{2}}",
    rf"{_LETTER}[‘“”„«»–—…•°€£¥§®©™×½¼¾¡¿][{_SMALL}]|{_LETTER}\xa0[a-z]",  # noqa: RUF001
    rf"[…•€£¥§®©™×½¼¾]{_LETTER}|{_LETTER}[•£¥§×½¼¾¡¿]|[a-z]—(?![A-Z])",
    rf"{_LETTER}{{2}}’[a-z]|[^O]’(?!h){_CONSONANT}|’[ae]z",
)
_STRAY_CAPITALS = (rf"(?<!\bh)(?<=[{_SMALL}])[À-ÖØ-ÞŒŠŽŸ]|[{_CAPITAL}][À-ÖØ-ÞŒŠŽŸ][a-z]",)
# These are how Central European and Baltic letters come out, and those of DOS and an old Mac.
_STRAY_LETTERS = (
    rf"õ(?!e)|ã(?![oeis]|\b)|[cr]ã\b|[ìù]{_LETTER}|ò[aeiou]|ñ(?![aeiouáéíóú])|œ(?![ui])",
    r"è[aeiouáík]|[aeio]è\b|ê[bdgk]|\bê(?!t)|[aeio]æ|ø[íá]|\Bøi(?!e)|(ei|ie)á",
    rf"{_CONSONANT}ë|(?<![aodn])î(?!l)|(?<!o)û(?![lt])|â(?![mntcgl])|ç(?![aouàáãõôóú]|\b)",
    rf"{_CONSONANT}[šž]{_CONSONANT}",
)
_OUT_OF_PLACE = re.compile(
    "|".join((*_STRAY_SYMBOLS, *_STRAY_CAPITALS, *(f"(?i:{each})" for each in _STRAY_LETTERS)))
)
_ACCENTED_WORD = re.compile(rf"\b{_LETTER}*?[^\W\0-\x7f]{_LETTER}*")


@lru_cache(maxsize=1_024)
def reads_as_western(text: str) -> bool:
    text = _HARMLESS.sub("", text)
    return not _OUT_OF_PLACE.search(text) and all(map(_is_word, _ACCENTED_WORD.findall(text)))


def _is_word(word: str) -> bool:
    accented = [letter for letter in word.lower() if not letter.isascii()]
    has_plain_letters = len(accented) < len(word) or word.lower() in ("à", "é", "è", "å", "ó", "çà")
    return has_plain_letters and any(alphabet.issuperset(accented) for alphabet in _ALPHABETS)


def was_misread(text: str) -> bool:
    """Whether UTF-8 was once opened as Windows-1252 and saved so, as in `RenÃ©e`."""
    try:
        raw = b"".join(c.encode("latin-1" if c < "\u0100" else "cp1252") for c in text)
        return raw.decode() != text and not reads_as_western(text)
    except UnicodeError:
        return False
