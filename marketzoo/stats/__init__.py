"""From records to figures: tables of results, leaderboards and paired comparisons."""
