"""Why a call is refused. A code holds the reason, and the person, book or proposal that it is about."""

from market_core.compiled import kernel

REASONS = 16
(
    HAS_POSTED,
    HAS_DEALT,
    IS_LAST_CALL,
    NOT_FIRST,
    NAMED_TWICE,
    HAS_LEFT,
    HAS_TRADED,
    PROPOSED_ALREADY,
    NO_ROOM,
    FORBIDDEN,
    NO_SUCH_PROPOSAL,
    NOT_A_MEMBER,
    WRONG_KIND,
    HAS_ENDED,
    AGREED_ALREADY,
) = range(1, REASONS)


@kernel
def refusal(reason: int, subject: int) -> int:
    return -(reason + REASONS * subject)
