"""A chart as matplotlib draws it, for `render` and the manual."""

from market_core import Chart, Mark
from market_core.charts import figure_of


def test_marks_cover_their_days_and_levels_lie_flat():
    marks = [Mark("war", 11, 12), Mark("letter", 12, 12), Mark("war", 14, 99)]
    chart = Chart("Prices", "line", range(10, 15), {"a": [1, 2, 3, 2, 1]}, marks=marks, levels={"cartel": 4})
    (axes,) = figure_of([chart]).axes
    covered = {bars.get_label(): [bar.get_center()[0] for bar in bars] for bars in axes.containers}
    assert covered == {"war": [11, 12, 14], "letter": [12]}
    assert {line.get_label(): max(line.get_ydata()) for line in axes.lines} == {"a": 3, "cartel": 4}
    assert axes.get_ylim()[0] > 0.5  # the marks do not stretch the scale
