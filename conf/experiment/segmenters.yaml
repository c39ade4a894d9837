# @package _global_
# Every segmenter on the test split of BSDS500.
sweep:
  grid: [dataset=bsds500, dataset.split=test]
  variants:
    - method=wta_hierarchy seed=0,1,2,3,4
    - method=wta_walk,taylor_cowley,texture
    - method=felzenszwalb,slic,quickshift,grid,one_region
