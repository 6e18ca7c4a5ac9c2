"""Works out where people walk in a model that is not sorted into ground and obstacles.

Start reading at `setting_up.py`. All lengths are in meters.
"""
