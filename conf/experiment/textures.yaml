# @package _global_
# Texture mosaics: every segmenter on Brodatz's textures, and on Outex those that can be told the
# number of regions.
sweep:
  variants:
    - dataset=outex_us method=texture,wta_hierarchy,grid method.n_regions=5
    - dataset=brodatz dataset.limit=12 method=texture,wta_hierarchy method.n_regions=4
    - dataset=brodatz dataset.limit=12 method=texture,wta_hierarchy,wta_walk,taylor_cowley
    - dataset=brodatz dataset.limit=12 method=felzenszwalb,slic,quickshift,grid,one_region
