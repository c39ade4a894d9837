_target_: seglab.core.joint.cues.BlendWindows
