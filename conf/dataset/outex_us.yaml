_target_: seglab.datasets.named.OutexUs
