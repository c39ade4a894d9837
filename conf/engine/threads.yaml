_target_: seglab.experiments.engines.Threads
