"""Scripts that were written for named tuples still read the objects in a view."""

import copy
from collections import namedtuple

import pytest

from bazaar_env.rules.entities import Offer


def test_an_entity_serves_as_a_named_tuple():
    plain = namedtuple("Offer", "id thread by price")(1, 2, "trader_3", 400)
    offer = Offer(*plain)
    for use in (
        *(repr, len, bool, list, lambda each: each._asdict(), lambda each: each._fields),
        lambda each: (each[-1], each[1:3], 400 in each, {each: 1}[copy.deepcopy(each)]),
        lambda each: repr(sorted([each, each._replace(price=5, id=0)])),
    ):
        assert use(offer) == use(plain)
    with pytest.raises(AttributeError):
        offer.price = 1
