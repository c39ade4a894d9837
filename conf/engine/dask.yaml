_target_: seglab.experiments.dask_engine.Dask
