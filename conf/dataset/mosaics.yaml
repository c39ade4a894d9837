_target_: seglab.datasets.mosaics.Mosaics
