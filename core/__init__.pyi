from .errors import InputError as InputError
from .walk.walker import random_walk as random_walk
