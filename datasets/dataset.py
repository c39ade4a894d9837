"""What every data set is: settings that list samples, which are read when needed."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from seglab.core.settings import Count, Settings
from seglab.core.types import Annotation, ImageSource


class Sample(ImageSource, Protocol):
    """One image and its truth. It is light and pickles, so that workers can read it themselves."""

    @property
    def name(self) -> str:
        """Unique in its data set."""

    @property
    def label(self) -> str | None:
        """The true class, if known."""

    def annotations(self) -> list[Annotation]:
        """The true partitions: none if there is no pixel truth."""

    def digest(self) -> str:
        """Changes whenever the image or its annotations do."""


class Dataset(Settings, ABC):
    limit: Count | None = None
    """Take a fixed subset of this size, spread over the classes."""

    @abstractmethod
    def find_samples(self) -> Sequence[Sample]:
        """All samples, in any order."""

    def samples(self) -> list[Sample]:
        """The samples in the order of their names, cut to the limit."""
        found = sorted(self.find_samples(), key=lambda sample: sample.name)
        return found if self.limit is None else _spread_subset(found, self.limit)


def _spread_subset(samples: list[Sample], limit: int) -> list[Sample]:
    """Deal the places to the classes in turn, then take evenly spaced members of each class."""
    classes: dict[str | None, list[Sample]] = defaultdict(list)
    for sample in samples:
        classes[sample.label].append(sample)
    groups = list(classes.values())
    turns = sorted((rank, i) for i, group in enumerate(groups) for rank in range(len(group)))
    places = [0] * len(groups)
    for _, i in turns[:limit]:
        places[i] += 1
    chosen = [
        group[place * len(group) // count]
        for group, count in zip(groups, places, strict=True)
        for place in range(count)
    ]
    return sorted(chosen, key=lambda sample: sample.name)
