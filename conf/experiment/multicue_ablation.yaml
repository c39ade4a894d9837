# @package _global_
# joint_multicue on 400 images of each set, one ingredient off at a time.
sweep:
  grid: [method=joint_multicue, "dataset=wang1000,oliva8", dataset.limit=400, "seed=0,1,2"]
  one_at_a_time:
    - method.blend.weight=0
    - method.colour.weight=0
    - method.edges.weight=0
    - method.grain.weight=0
    - method.patterns.weight=0
    - method.shape.weight=0
    - method.position=false
    - method.table.rarity=0
    - method.table.neighbours=0
