_target_: seglab.core.joint.dino.JointDino
