_target_: seglab.core.joint.baselines.DinoKMeans
