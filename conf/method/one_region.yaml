_target_: seglab.core.baseline_segmenters.OneRegion
