"""Score a model on the suite `quick` with Inspect, and then read the transcripts with `inspect view`.

pip install ".[inspect]"
python examples/language_models/inspect_eval.py openai/MODEL
"""

import sys

from inspect_ai import eval

from marketzoo.adapters.inspect_task import suite

(log,) = eval(suite("quick", seeds="0"), model=sys.argv[1], display="plain")
if not log.results:
    sys.exit(f"The evaluation did not finish. Its log is {log.location}.")

for name, metric in log.results.scores[0].metrics.items():
    print(f"{name:16} {metric.value:5.2f}")
