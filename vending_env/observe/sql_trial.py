"""A script that compiles a query in a small heap, and prints SQLite's error if there is one.

SQLite writes each subquery out wherever it is used, so a short query can compile to gigabytes, and no step is
counted meanwhile. Only the heap limit stops that. It holds for a whole process and can't be lifted, so the
trial has a process of its own.
"""

import sqlite3
import sys

HEAP_BYTES = 16 * 2**20
OUT_OF_MEMORY = 3
"""The exit status."""


def main(tables: str) -> None:
    database = sqlite3.connect(":memory:")
    database.executescript(f"{tables}; PRAGMA hard_heap_limit = {HEAP_BYTES}")
    try:
        database.execute(f"EXPLAIN {sys.stdin.buffer.read().decode()}")
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
    except (sqlite3.Error, ValueError) as error:
        sys.stdout.buffer.write(str(error).encode())


if __name__ == "__main__":
    main(sys.argv[1])
