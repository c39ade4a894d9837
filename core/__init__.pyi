from .bottleneck.estimator import SequentialIB as SequentialIB
from .errors import InputError as InputError
from .hierarchy.method import segment as segment
from .hierarchy.method import segment_hierarchy as segment_hierarchy
from .joint.estimator import JointSegmentation as JointSegmentation
from .walk.walker import random_walk as random_walk
