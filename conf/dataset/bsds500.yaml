_target_: seglab.datasets.named.Bsds500
