"""A guess at a text's language, from its script and its commonest words."""

from collections import Counter

import regex

_SCRIPTS = {
    "zh": r"\p{Han}",
    "ko": r"\p{Hangul}",
    "th": r"\p{Thai}",
    "el": r"\p{Greek}",
    "he": r"\p{Hebrew}",
    "ar": r"\p{Arabic}",
    "hi": r"\p{Devanagari}",
}
_COMMON_WORDS = {
    "en": "the and of to is that with for this are was it by from which be have not",
    "de": "der die und das ist nicht mit von den ein eine zu für auf sich wird im dem",
    "fr": "le la les et des est une dans que pour qui du pas sur au un de il",
    "es": "el la los las y que en del una por con para es se un de como su",
    "pt": "o os que não uma do da em para com é um de dos das no na se",
    "it": "il di che è per una con non del della sono gli un la le nel si anche",
    "nl": "de het een en van dat niet op voor met zijn wordt ook aan te er",
    "sv": "och att det som är på för med av inte den till har ett en om",
    "da": "og at det som er på for med af ikke den til har et en blev",
    "pl": "nie się jest na że z w i oraz przez dla jak od są po",
    "cs": "je se na že v pro jako ale jsou nebo který také ve byl",
    "tr": "ve bir bu için ile olarak daha çok olan gibi sonra değil",
    "vi": "và của là các có trong được cho không những một với",
    "id": "yang dan dengan untuk dari ini tidak adalah pada dalam itu",
    "ru": "и в не на что с это как по для из но он был или к от",
    "uk": "і в не на що з це як та для від але він був або до є",
}
_COMMON = {code: frozenset(words.split()) for code, words in _COMMON_WORDS.items()}
_WORD = regex.compile(r"\p{L}+")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_TELLING_SCRIPT = regex.compile(r"[\p{Greek}\u0590-\u1fff\u3040-\ud7ff]")


def guess_language(text: str) -> str:
    """An ISO 639-1 code, or "" if the text gives too little to go by."""
    sample = (text if len(text) < 4000 else text[:2000] + text[len(text) // 2 :][:2000]).lower()
    if not sample.isascii() and _TELLING_SCRIPT.search(sample) and (language := _by_script(sample)):
        return language
    words = Counter(_WORD.findall(sample))
    scores = {code: sum(map(words.__getitem__, words.keys() & common)) for code, common in _COMMON.items()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= max(3, words.total() / 15) else _by_cyrillic_letters(sample)


def _by_cyrillic_letters(sample: str) -> str:
    if sample.isascii() or len(_CYRILLIC.findall(sample)) <= sum(map(str.isalpha, sample)) / 2:
        return ""
    return "ru" if set(sample).isdisjoint("іїєґ") else "uk"


def _by_script(sample: str) -> str:
    letters = len(regex.findall(r"\p{L}", sample))
    if len(regex.findall(r"[\p{Hiragana}\p{Katakana}]", sample)) > letters / 10:
        return "ja"
    return next((c for c, script in _SCRIPTS.items() if len(regex.findall(script, sample)) > letters / 3), "")
