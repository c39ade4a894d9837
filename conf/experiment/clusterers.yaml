# @package _global_
# Every clusterer on Wang's photos and Oliva's scenes, with k given.
sweep:
  grid: ["dataset=wang1000,oliva8", "seed=0,1,2"]
  variants:
    - method=joint_multicue,joint_sib,one_model,color_kmeans
    - method=joint_dino,dino_kmeans
