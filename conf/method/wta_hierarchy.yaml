_target_: seglab.core.hierarchy.method.WtaHierarchy
