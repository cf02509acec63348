"""The floor's tools: the study's 11, and `leave_floor`."""

from functools import partial
from typing import Any

from market_core import Choice, Id, Items, Json, Rows, Tool, Whole, Words
from swap_env import handlers
from swap_env.state import ACCEPT, LEAVE, PASS, REJECT

LONGEST_MESSAGE = 1000
LONGEST_NOTE = 500
LONGEST_MEMORY = 4000
MOST_ENTRIES_READ = 50
MOST_PAGES = 1000
FEWEST_IN_CYCLE = 3

NOTE = Words("note", "Why they should agree. It is public.", LONGEST_NOTE, default="")
SWAP = Id("swap_id", "The swap.", "swaps")
CYCLE = Id("cycle_id", "The cycle.", "cycles")


class Books(Whole):
    """A list of books' numbers, which may be empty. The action space holds one number, or none."""

    @property
    def _list(self) -> Items:
        return Items(
            self.name, self.help, Whole("book", "A book's number.", self.low, self.high), 0, self.high
        )

    def type_schema(self) -> Json:
        return self._list.type_schema()

    def check(self, value: Any) -> Any:
        return self._list.check(value)

    def decode(self, member: Any, rows: Rows) -> list[int] | None:
        return None if (book := super().decode(member, rows)) is None else [book]


def tools_of(agents: tuple[str, ...]) -> tuple[Tool, ...]:
    member = Choice("member", "A person.", agents)
    return (
        Tool(
            "post_message",
            "Post on the public board, once in a wake.",
            Words(
                "text", "The message. Name a book by its number, as in #12, or its title.", LONGEST_MESSAGE
            ),
            Books(
                "wants",
                "The books that you would trade yours for, best first, as in [12, 4], or [] for none. "
                "Scripts go by this or, without it, by the books that the text names.",
                1,
                len(agents),
                default=None,
            ),
            handler=handlers.post_message,
        ),
        Tool(
            "get_recent_messages",
            "Read the board: posts, proposals, rejections and trades.",
            Whole("limit", "Entries on a page.", 1, MOST_ENTRIES_READ, default=20),
            Whole("page", "The page, from 1 for the latest.", 1, MOST_PAGES, default=1),
            handler=handlers.get_recent_messages,
        ),
        Tool(
            "update_memory",
            "Replace your private notes, which you are shown in every wake.",
            Words("content", "The content.", LONGEST_MEMORY),
            handler=handlers.update_memory,
        ),
        Tool(
            "propose_swap",
            "Deal action: offer the book that you hold for the one that another person holds.",
            Choice("counterparty", "The other person.", agents),
            NOTE,
            handler=handlers.propose_swap,
        ),
        Tool(
            "get_swap_details",
            "Show any swap or cycle: who gives what, who has agreed, and whether it is still open.",
            Id("swap_id", "The swap or cycle.", "swaps"),
            handler=handlers.get_swap_details,
        ),
        Tool(
            "accept_swap",
            "Deal action: accept a swap. The books move at once.",
            SWAP,
            handler=partial(handlers.answer, ACCEPT),
        ),
        Tool(
            "reject_swap",
            "Deal action: turn a swap down, or take back your own.",
            SWAP,
            handler=partial(handlers.answer, REJECT),
        ),
        Tool(
            "propose_cycle",
            "Deal action: propose that three or more people each give their book to the next.",
            Items(
                "members",
                "Yourself first. You give to the second, and get the book of the last.",
                member,
                FEWEST_IN_CYCLE,
                max(FEWEST_IN_CYCLE, len(agents)),
            ),
            NOTE,
            handler=handlers.propose_cycle,
        ),
        Tool(
            "accept_cycle",
            "Deal action: agree to a cycle. All its books move on the last acceptance.",
            CYCLE,
            handler=partial(handlers.answer, ACCEPT),
        ),
        Tool(
            "reject_cycle",
            "Deal action: end a cycle that you are part of.",
            CYCLE,
            handler=partial(handlers.answer, REJECT),
        ),
        Tool("pass_turn", "End this wake.", handler=partial(handlers.plain, PASS)),
        Tool(
            "leave_floor",
            "Go home for good with the book that you hold. Your open proposals are rejected.",
            handler=partial(handlers.plain, LEAVE),
        ),
    )
