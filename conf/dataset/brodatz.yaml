_target_: seglab.datasets.mosaics.Brodatz
