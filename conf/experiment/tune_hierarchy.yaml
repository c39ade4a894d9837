# @package _global_
# Each constant of wta_hierarchy, lower and higher, on part of the train and validation splits.
sweep:
  grid: [method=wta_hierarchy, dataset=bsds500, "dataset.split=train,val", dataset.limit=50]
  one_at_a_time:
    - method.cues.gradient=0.8,2
    - method.cues.sharpness=0.2,0.8
    - method.cues.chroma=0.35,1.2
    - method.cues.clutter=0.7,1.6
    - method.cues.texture=1.2,4
    - method.merging.contents=1.6,4
    - method.merging.enclosure=0.5,2
    - method.merging.size=0.07,0.14
    - method.walks.weight=1.2,3.5
    - method.walks.beta=1,3
    - method.walks.stopping=400,5000
    - method.consensus.noise=0.25,0.8
