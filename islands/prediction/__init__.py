"""The aim of prediction: which ensemble to learn, and how to learn one member of it.

`runs/prediction.py` is the stage that runs the searches.
"""
