defaults:
  - markers: posterior
  - _self_

_target_: seglab.core.walk.wta_walk.WTAWalk
