"""Segmenting one image by its textures."""
