"""What a wiki's owner means by the name of a folder, or by a page's `type`."""

from functools import cache

from citewiki.text.names import name_key

_WORDS = {
    "source": "source summary paper article reference literature reading book clipping quelle quellen"
    " zusammenfassungen résumé résumés fuente fonte источники статьи 来源 摘要 ソース",
    "concept": "concept topic topics idea term konzept konzepte themen begriffe concepto conceito"
    " концепции понятия 概念",
    "entity": "entity entität entitäten entité entités entidad entidade сущности 实体 エンティティ",
    "person": "person people personen personne persona pessoa люди 人物",
    "query": "query question answer fragen pregunta pergunta запросы 问答",
    "comparison": "comparison vergleich vergleiche comparaison сравнения 对比",
    "theme": "theme synthesis syntheses synthese synthesen synthèse synthèses analysis",
    "index": "index readme home moc catalog contents",
    "log": "log changelog",
    "overview": "overview übersicht обзор",
}
NAVIGATION = ("index", "log")
"""Pages of these kinds speak of the wiki, and not of its subjects."""
WAYS_IN = (*NAVIGATION, "overview")
"""A reader starts from these, so nothing needs to link to them."""


def known_kind(name: str) -> str:
    """Return citewiki's type for a name such as "02_Concepts" or "source-summary", or ""."""
    kinds = _kinds_by_word()
    for word in _words_of(name):
        if word in kinds:
            return kinds[word]
    return ""


def kind_named(name: str) -> str:
    """Return the type that a name means. An unknown name is a type of its own, in the singular."""
    return known_kind(name) or " ".join(word for word in _words_of(name) if not word.isdecimal())


def _words_of(name: str) -> list[str]:
    return name_key(name.replace("_", " ")).split()


@cache
def _kinds_by_word() -> dict[str, str]:
    """This is not made on import, since folding a plural loads the dictionary."""
    kinds = {}
    for kind, words in _WORDS.items():
        for word in words.split():
            kinds[name_key(word)] = kind
    return kinds
