# @package _global_
# One collection divided into 2 to 6 clusters, as in the talk.
sweep:
  grid: [method=joint_sib, dataset=oliva8, "k=2,3,4,5,6", "seed=0,1,2"]
