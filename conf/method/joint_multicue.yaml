_target_: seglab.core.joint.multicue.JointMulticue
