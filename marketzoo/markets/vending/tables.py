from marketzoo.markets.coffee.tables import print_judgement

__all__ = ["print_judgement"]
