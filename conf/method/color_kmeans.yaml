_target_: seglab.core.joint.baselines.ColorKMeans
