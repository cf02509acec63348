"""The rows that a log itself marks as unpaid: by a status, or by a flag such as Void?."""

import re
from collections import Counter
from collections.abc import Sequence

from market_core.errors import UserError, unknown
from market_files.headers import folded
from market_files.notices import counted, quoted, warn
from market_files.spreadsheets import Sheet

NOT_PAID = "the payment failed or was taken back"

# Headings and values are matched as `folded` leaves them: in lower case, with no spaces.
_UNDONE = r"void|refund|cancel|revers|return"
FLAGS = re.compile(rf"(is|item|order)?({_UNDONE})(l?ed|al)?(flag|status)?\??")
STATUSES = re.compile(
    rf"{FLAGS.pattern}|(statu[st]|estado|stato|статус).*|.*(status|result|状态|상태)(code|name)?"
    r"|success|paid\?|(receipt|event|transaction)type|(order|payment|transaction)state"
)
_RAISED, _LOWERED = rf"true|yes|y|1|({_UNDONE}).*", r"|false|no|n|none|\W*0[0,]*\W*"
_PAID = (
    r"|true|yes|ok|paid|sale|sold|payment|cash|card|success(ful)?"
    r"|(complet|approv|process|settl|clos|fulfill|succeed|captur)ed?"
)
_FAILED = (
    r"false|no|(payment|vend|card|order|transaction|fully)?"
    rf"({_UNDONE}|declin|denied|fail|error|reject|abort|expired|chargeback|unpaid|notpaid|unsuccess).*"
)


def unpaid_rows(sheet: Sheet, paid: Sequence[str]) -> set[int]:
    """`paid` lists the only values that are sales, in the first column of statuses."""
    keys = [key for key in sheet.cells if STATUSES.fullmatch(folded(key))]
    if paid and not keys:
        raise UserError(f"{sheet.name} has no column 'status'. Name the one for --paid with --status.")
    unpaid: set[int] = set()
    for place, key in enumerate(sorted(keys, key=lambda key: bool(FLAGS.fullmatch(folded(key))))):
        values = Counter(sheet.cells[key])
        if place or not paid:
            failed = _failures(sheet.headings[key], values)
        elif typos := [value for value in paid if folded(value) not in map(folded, values)]:
            raise UserError(unknown("status", typos[0], values))
        else:
            failed = {value for value in values if folded(value) not in map(folded, paid)}
        unpaid.update(row for row, value in enumerate(sheet.cells[key]) if value in failed)
    return unpaid


def _failures(heading: str, values: Counter[str]) -> set[str]:
    good, bad = (_LOWERED, _RAISED) if FLAGS.fullmatch(folded(heading)) else (_PAID, _FAILED)
    if odd := [value for value in values if not re.fullmatch(f"{good}|{bad}", folded(value))]:
        warn(
            f"Counted as sold: {counted(sum(values[each] for each in odd), 'row')} whose {heading!r} is "
            f"{quoted(odd)}. To count only some, give --status {heading!r}, and --paid for each of them."
        )
    return {value for value in values if re.fullmatch(bad, folded(value))}
