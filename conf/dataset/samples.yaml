_target_: seglab.datasets.named.Samples
