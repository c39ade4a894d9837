"""Scores of segmentations and clusterings against human labels."""
