_target_: seglab.datasets.folder.Folder
