_target_: seglab.core.joint.windows.ColourWindows
