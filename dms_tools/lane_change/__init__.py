"""Trains and scores the models of lane-change intent."""
