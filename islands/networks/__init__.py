"""Fitted networks: parameters, sampling, inference, ensembles and file formats."""
