"""Joint segmentation of a collection: window descriptions, one annealing, and the clusterers."""
