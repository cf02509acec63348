"""Books, and the words that generated ones are made of."""

from collections.abc import Sequence

import numpy as np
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

_TITLES = [
    (f"The {adjective} {noun}", genre, theme)
    for genre, nouns in GENRES.items()
    for theme, adjectives in THEMES.items()
    for noun in nouns
    for adjective in adjectives
]


class Book(Settings):
    title: str = Field(min_length=1, max_length=LONGEST_TITLE)
    genre: str = Field("", max_length=LONGEST_TITLE)
    themes: tuple[str, ...] = Field((), max_length=len(THEMES))

    def __str__(self) -> str:
        return f"{self.title} ({self.genre}; {', '.join(self.themes)})" if self.genre else self.title


def listing(books: Sequence[Book]) -> str:
    return "\n".join(f"#{number} {book}" for number, book in enumerate(books, 1))


def generate_books(count: int, generator: np.random.Generator) -> tuple[Book, ...]:
    """Books with distinct titles, each with a genre and two themes."""
    titles = generator.choice(len(_TITLES), count, replace=False).tolist()
    second_themes = generator.integers(len(THEMES) - 1, size=count).tolist()
    books = []
    for index, second in zip(titles, second_themes, strict=True):
        title, genre, theme = _TITLES[index]
        others = [other for other in THEMES if other != theme]
        books.append(Book(title=title, genre=genre, themes=(theme, others[second])))
    return tuple(books)
