# @package _global_
# Both published methods and a baseline for each, on data that needs no download.
sweep:
  variants:
    - method=wta_walk dataset=samples dataset.limit=4
    - method=wta_walk,felzenszwalb dataset=mosaics dataset.limit=4
    - method=joint_sib,color_kmeans dataset=mosaics
