"""Whether a column of money holds the price of one unit, or the total of a row's units."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median


def grows_with_quantity(rows: Iterable[tuple[str, int, float]]) -> bool | None:
    """Of (product, units, amount), or None if no product was sold in two quantities.

    Each larger sale is set beside its product's smallest, and votes for the nearer of the two readings.
    """
    by_product = defaultdict(list)
    for product, units, amount in rows:
        by_product[product].append((units, amount))
    votes = []
    for sales in by_product.values():
        fewest = min(units for units, _ in sales)
        usual = median(amount for units, amount in sales if units == fewest)
        votes += [amount / usual > (units / fewest) ** 0.5 for units, amount in sales if units > fewest]
    return 2 * sum(votes) > len(votes) if votes else None
