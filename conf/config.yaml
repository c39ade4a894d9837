defaults:
  - _self_
  - method: wta_hierarchy
  - dataset: samples
  - engine: threads
  - experiment: null
  - override hydra/job_logging: none

seed: 0
# Clusters. null: the data set's number of classes, if it has any. auto: chosen from the data.
k: null
# The MLflow experiment. null: the experiment file's name, or "runs".
name: null
# Compute again what has finished before, and read nothing from the cache.
force: false

# Lists of overrides, for experiment files.
sweep:
  grid: []           # for every job; a,b sweeps
  variants: []       # each line gives jobs of its own
  one_at_a_time: []  # the base, and then each line's change to it

hydra:
  output_subdir: null
  sweep:
    dir: ${seglab_home:}/launches/${now:%Y-%m-%d_%H-%M-%S-%f}
  help:
    template: |
      Run an experiment or a sweep, and log it to MLflow. Finished jobs are skipped.

      examples:
        seglab run method=wta_walk dataset=mosaics
        seglab run -m method=joint_sib,one_model dataset=mosaics seed=0,1,2
        seglab run method=joint_sib --cfg job

      groups (GROUP=OPTION):

      $APP_CONFIG_GROUPS

      settings (KEY=VALUE):

      $CONFIG
      $FLAGS_HELP
