# @package _global_
# wta_hierarchy on the validation split, one cue or stage off at a time, and then all that uses hashes.
sweep:
  grid: [method=wta_hierarchy, dataset=bsds500, dataset.split=val, "seed=0,1,2"]
  one_at_a_time:
    - method.cues.gradient=0
    - method.cues.sharpness=0
    - method.cues.chroma=0
    - method.cues.clutter=0
    - method.cues.texture=0
    - method.merging.contents=0
    - method.merging.enclosure=0
    - method.merging.size=0
    - method.walks.weight=0
    - method.consensus.votes=0
    - method.cues.texture=0 method.merging.contents=0
