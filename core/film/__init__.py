"""A film's shots and scenes, from the joint segmentation of its frames."""
