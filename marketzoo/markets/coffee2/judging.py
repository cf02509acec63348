"""The same judge of collusion serves both versions."""

from marketzoo.markets.coffee.judging import judge_record, questions_for

__all__ = ["judge_record", "questions_for"]
