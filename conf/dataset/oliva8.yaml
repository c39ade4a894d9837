_target_: seglab.datasets.named.Oliva8
