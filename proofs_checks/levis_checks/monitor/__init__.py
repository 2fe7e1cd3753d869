"""From the records of a run to verdicts. The claims in `lemmas` hold only mathematics.

events → `monitor` gathers them in blocks → `ledger` adds what the model knows, giving `facts` and `totals`
→ `judge` hands those to each `claim` → `verdicts` tallies its inequalities.

A user's claim reads the whole run instead: see `user_claim` and `columns`.
"""
