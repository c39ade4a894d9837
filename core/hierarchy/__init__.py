"""`wta_hierarchy`: hashing and random walks on a graph of regions, merged into a tree."""
