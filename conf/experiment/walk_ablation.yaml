# @package _global_
# wta_walk on the validation split, one setting changed at a time.
sweep:
  grid: [method=wta_walk, dataset=bsds500, dataset.split=val]
  one_at_a_time:
    - method.hash.n_planes=8,256
    - method.hash.n_hashes=8,256
    - method.hash.window=2,8
    - method.beta=1,16
    - method.markers.alpha=0.01,100
    - method/markers=prior
    - method.distance=euclidean
    - method.max_rounds=1
