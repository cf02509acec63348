"""A script that runs one query within limits. It reads a line of JSON and a database, and prints JSON.

A short query can compile to gigabytes, or sort them, in few steps. Only SQLite's heap limit stops that. It
holds for a whole process and can't be lifted, so each query has a process of its own.
"""

import json
import math
import sqlite3
import sys
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

Json = dict[str, Any]

MOST_SQL_ROWS = 500
MOST_STEPS = 10_000_000
"""Of SQLite's virtual machine. Counting work, and not time, makes a query end the same way in a replay."""
STEPS_PER_CHECK = 1_000
STEPS_PER_CALL = 50
PAIRS_PER_STEP = 8
"""A search may compare each character of a text with each of a pattern."""
REMEMBERED_CALLS = 4_096
HEAP_BYTES = 64 * 2**20
"""Beyond the tables themselves. SQLite sorts in this heap too, and writes no temporary file."""
MOST_CHARACTERS = 100_000
LIMITS = {
    sqlite3.SQLITE_LIMIT_LENGTH: 2_000,
    sqlite3.SQLITE_LIMIT_COLUMN: 60,
    sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH: 100,
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
}
DATE_FUNCTIONS = ("date", "datetime", "julianday", "strftime")
DATE_KEYWORDS = {"current_date": "date", "current_timestamp": "datetime"}
SEARCH_FUNCTIONS = ("like", "glob", "instr", "replace", "trim", "ltrim", "rtrim")
FUNCTIONS = frozenset(
    {
        *DATE_FUNCTIONS,
        *DATE_KEYWORDS,
        *SEARCH_FUNCTIONS,
        *("count", "sum", "total", "avg", "min", "max", "group_concat"),
        *("abs", "round", "sign", "ceil", "ceiling", "floor", "mod"),
        *("sqrt", "pow", "power", "exp", "ln", "log"),
        *("coalesce", "ifnull", "iif", "nullif", "typeof"),
        *("length", "lower", "upper", "substr", "substring"),
        *("row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"),
        *("lag", "lead", "first_value", "last_value", "nth_value"),
    }
)
"""None reads the clock or draws at random, and none does unbounded work in one step."""
TOO_LARGE = (
    f"The query is too complex, or sorts too much, for {HEAP_BYTES // 2**20} MB. "
    "Use fewer levels of WITH and subqueries, and filter before you sort or group."
)


class _Guard:
    """Lets a query read and compute, and counts its work."""

    def __init__(self, today: str, schema: str, calculator: sqlite3.Connection) -> None:
        self.today, self.schema, self.calculator = today, schema, calculator
        self.steps = 0
        self.objection = ""

    def watch(self, database: sqlite3.Connection) -> None:
        """From now on, dates and searches go through this guard. A repeated call is not charged again."""
        for functions, method in ((DATE_FUNCTIONS, self.dated), (SEARCH_FUNCTIONS, self.searched)):
            remembering = lru_cache(REMEMBERED_CALLS, typed=True)(method)
            for function in functions:
                database.create_function(function, -1, partial(remembering, function), deterministic=True)
        for keyword, function in DATE_KEYWORDS.items():
            database.create_function(keyword, 0, partial(self.dated, function), deterministic=True)
        for limit, value in LIMITS.items():
            database.setlimit(limit, value)
            self.calculator.setlimit(limit, value)
        database.set_authorizer(self.authorize)
        database.set_progress_handler(partial(self.spend, STEPS_PER_CHECK), STEPS_PER_CHECK)

    def authorize(self, action: int, _table: str | None, function: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_FUNCTION:
            if (function or "").lower() not in FUNCTIONS:
                self.objection = f"{function}() is not available. These are: {', '.join(sorted(FUNCTIONS))}."
        elif action not in (sqlite3.SQLITE_READ, sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE):
            self.objection = f"Only SELECT is allowed. The tables are: {self.schema}."
        return sqlite3.SQLITE_DENY if self.objection else sqlite3.SQLITE_OK

    def complaint(self, error: Exception) -> str:
        return f"SQLite says: {error}. The tables are: {self.schema}."

    def spend(self, steps: int) -> bool:
        """Whether the query must now stop."""
        self.steps += steps
        if self.steps > MOST_STEPS:
            self.objection = "The query needs too much work. Filter or aggregate before you join."
        return self.steps > MOST_STEPS

    def dated(self, function: str, *arguments: Any) -> Any:
        """One of SQLite's date functions, with the market's today for 'now', and no time zones."""
        formats = int(function == "strftime")
        moment, *modifiers = arguments[formats:] or ["now"]
        if _word(moment) in ("now", "subsec", "subsecond"):
            moment = self.today
        modifiers = [each for each in modifiers if _word(each) not in ("localtime", "utc")]
        return self._call(function, [*arguments[:formats], moment, *modifiers], STEPS_PER_CALL)

    def searched(self, function: str, *arguments: Any) -> Any:
        pairs = math.prod(len(str(text)) for text in arguments[:2])
        return self._call(function, arguments, STEPS_PER_CALL + pairs // PAIRS_PER_STEP)

    def _call(self, function: str, arguments: Sequence[Any], steps: int) -> Any:
        if self.spend(steps):
            raise sqlite3.OperationalError(self.objection)
        blanks = ",".join("?" * len(arguments))
        try:
            return self.calculator.execute(f"SELECT {function}({blanks})", arguments).fetchone()[0]
        except MemoryError:
            self.objection = TOO_LARGE
            raise
        except sqlite3.Error as error:
            self.objection = self.complaint(error)  # SQLite passes on only that a function failed
            raise


def _word(value: Any) -> str:
    """As a date function reads it: a blob is text too, and text ends at a NUL."""
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value)
    return text.partition("\0")[0].lower()


def answer(tables: bytes, sql: str, today: str, schema: str) -> Json:
    database, guard = sqlite3.connect(":memory:"), _Guard(today, schema, sqlite3.connect(":memory:"))
    database.deserialize(tables)
    heap = HEAP_BYTES + len(tables)
    database.executescript(
        f"PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = {heap}; PRAGMA query_only = ON"
    )
    guard.watch(database)
    try:
        database.execute(f"EXPLAIN {sql}").close()  # refuses an empty query, and EXPLAIN itself
        return _result(database.execute(sql))
    except MemoryError:
        return {"error": TOO_LARGE}
    except (sqlite3.Error, ValueError) as error:
        return {"error": guard.objection or guard.complaint(error)}


def _result(cursor: sqlite3.Cursor) -> Json:
    rows: list[Sequence[Any]] = []
    characters, truncated = 0, False
    for row in cursor:
        cells = [_plain(cell) for cell in row]
        characters += len(str(cells))
        if truncated := len(rows) == MOST_SQL_ROWS or characters > MOST_CHARACTERS:
            break
        rows.append(cells)
    return {
        "columns": [column[0] for column in cursor.description or ()],
        "rows": rows,
        "truncated": truncated,
    }


def _plain(cell: Any) -> Any:
    if isinstance(cell, float):
        return round(cell, 6) if math.isfinite(cell) else None
    return cell.hex() if isinstance(cell, bytes) else cell


if __name__ == "__main__":
    request = json.loads(sys.stdin.buffer.readline())
    print(json.dumps(answer(sys.stdin.buffer.read(), **request)))
