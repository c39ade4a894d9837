_target_: seglab.experiments.engines.Processes
