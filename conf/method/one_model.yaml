defaults:
  - windows: wavelet
  - _self_

_target_: seglab.core.joint.published.OneModel
