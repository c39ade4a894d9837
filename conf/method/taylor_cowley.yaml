_target_: seglab.core.walk.taylor_cowley.TaylorCowley
