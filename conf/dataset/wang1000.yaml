_target_: seglab.datasets.named.Wang1000
