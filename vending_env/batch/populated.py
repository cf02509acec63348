"""Vending's own batches, with a population's settings and frozen policies."""

from market_wrappers.populated_batch import PopulatedBatch
from vending_env.batch.discrete import VendingDiscreteBatch
from vending_env.batch.vector import VendingBatch


class Plans(PopulatedBatch, VendingBatch):
    pass


class DiscreteActions(PopulatedBatch, VendingDiscreteBatch):
    pass
