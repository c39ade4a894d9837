# @package _global_
# Every segmenter on texture mosaics.
sweep:
  variants:
    - dataset=outex_us method=texture method.n_regions=5 seed=0,1,2
    - dataset=outex_us method=wta_hierarchy method.n_regions=5
    - dataset=outex_us method=texture,wta_walk,taylor_cowley,felzenszwalb,slic,quickshift,grid,one_region
    - dataset=brodatz dataset.limit=24 method=texture,wta_hierarchy method.n_regions=4
    - dataset=brodatz dataset.limit=24 method=texture,wta_walk,taylor_cowley,felzenszwalb,slic,quickshift,grid,one_region
