# @package _global_
# joint_sib on Oliva's scenes, one setting changed at a time.
sweep:
  grid: [method=joint_sib, dataset=oliva8, "seed=0,1,2"]
  one_at_a_time:
    - method.annealing.n_segments=8,24
    - method.windows.size=16,64
    - method.windows.wavelet=haar,db4
    - method.windows.overlap=1
    - method/windows=colour
    - method.annealing.search=plain,random_starts
    - method.annealing.split=largest
    - method.windows.shifted_grid=false
