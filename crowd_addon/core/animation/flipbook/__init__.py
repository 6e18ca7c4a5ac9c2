"""Chooses the few poses that instances share, and which of them each agent is in.

`schedule` says what plays over the gait, `catalog` numbers the blends that result, and `thinning`
picks as many of those as a flipbook has room for. `planting` then fits each agent's travel to the
poses that it shows. All work on whole crowds, a few frames at a time.
"""
