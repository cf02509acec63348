from marketzoo.markets.coffee.verdicts import shown

__all__ = ["shown"]
