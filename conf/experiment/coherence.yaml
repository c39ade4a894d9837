# @package _global_
# The shifted grid and the overlap, on mosaics whose true segments are known.
sweep:
  grid: [method=joint_sib, dataset=brodatz, "seed=0,1,2"]
  one_at_a_time:
    - method.windows.shifted_grid=false
    - method.windows.overlap=1
