"""What each signal of the keyword ranking is worth, on questions that its weight was not tuned on.

    python benchmarks/signals.py --data FOLDER --work DIR [--tune]

FOLDER is that of search.py, and so are the vaults in DIR. The first, third, fifth… question of each multi-hop
set is the tuning half, and the others are the unseen half. The table gives recall at 5 on the unseen half,
with each signal turned off in turn. --tune first searches a coarse grid for the weights, on the tuning half
alone. No local model takes part.
"""




SETS = ("hotpotqa", "musique")
