"""Books, and the words that generated ones are made of."""

from collections.abc import Sequence

from pydantic import Field

from market_core.config import Settings

LONGEST_TITLE = 300

GENRES = {
    "mystery": ("Alibi", "Witness", "Inquest", "Cipher", "Verdict"),
    "science fiction": ("Orbit", "Signal", "Colony", "Android", "Nebula"),
    "fantasy": ("Crown", "Grimoire", "Dragon", "Citadel", "Oracle"),
    "romance": ("Promise", "Waltz", "Courtship", "Serenade", "Bouquet"),
    "history": ("Empire", "Treaty", "Century", "Dynasty", "Armada"),
    "memoir": ("Notebook", "Years", "Kitchen", "Postcards", "Apprentice"),
    "popular science": ("Atom", "Genome", "Equation", "Fossil", "Experiment"),
    "literary fiction": ("Orchard", "Tenant", "Ferry", "Portrait", "Afternoon"),
}
"""Each with the nouns of its titles."""

THEMES = {
    "family": ("Inherited", "Youngest", "Ancestral"),
    "grief": ("Absent", "Silent", "Faded"),
    "power": ("Iron", "Gilded", "Sovereign"),
    "travel": ("Distant", "Wandering", "Northern"),
    "nature": ("Wild", "Tidal", "Evergreen"),
    "war": ("Burning", "Besieged", "Fallen"),
    "friendship": ("Loyal", "Shared", "Borrowed"),
    "identity": ("Masked", "Mirrored", "Nameless"),
    "humour": ("Accidental", "Unlikely", "Ridiculous"),
    "faith": ("Sacred", "Doubting", "Blessed"),
    "technology": ("Electric", "Clockwork", "Synthetic"),
    "justice": ("Stolen", "Guilty", "Honest"),
}
"""Each with the adjectives of its titles."""

SUBJECTS = (*GENRES, *THEMES)
BOOK_TITLES = [
    f"The {adjective} {noun}"
    for nouns in GENRES.values()
    for adjectives in THEMES.values()
    for noun in nouns
    for adjective in adjectives
]
_GENRES, _THEMES = len(GENRES), len(THEMES)
_TITLES_OF_A_KIND = len(BOOK_TITLES) // (_GENRES * _THEMES)


class Book(Settings):
    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    genre: str = Field("", max_length=LONGEST_TITLE)
    themes: tuple[str, ...] = Field((), max_length=len(THEMES))

    def __str__(self) -> str:
        return f"{self.title} ({self.genre}; {', '.join(self.themes)})" if self.genre else self.title


def listing(books: Sequence[Book]) -> str:
    return "\n".join(f"#{number} {book}" for number, book in enumerate(books, 1))


def subjects_of(title: int, second_theme: int) -> tuple[int, int, int]:
    """A generated book's genre and two themes, as places in `SUBJECTS`. The second is among the others."""
    genre, theme = divmod(title // _TITLES_OF_A_KIND, _THEMES)
    return genre, _GENRES + theme, _GENRES + second_theme + (second_theme >= theme)


def generated_book(title: int, second_theme: int) -> Book:
    genre, *themes = (SUBJECTS[place] for place in subjects_of(title, second_theme))
    return Book(title=BOOK_TITLES[title], genre=genre, themes=tuple(themes))
