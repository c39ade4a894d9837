"""One method on one data set with one seed: built, checked and identified."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from msgspec import Meta

from seglab.core.settings import Count, CountOrZero, SettingError, Settings
from seglab.core.types import Clusterer, Segmenter
from seglab.datasets.dataset import Dataset
from seglab.experiments.building import Node, as_built, build, targets
from seglab.experiments.engines import Engine
from seglab.experiments.fingerprint import code_digest, digest


class Options(Settings):
    """The top-level settings, which conf/config.yaml explains."""

    seed: CountOrZero
    k: Count | Literal["auto"] | None
    name: Annotated[str, Meta(min_length=1, max_length=250)]
    force: bool


@dataclass(frozen=True, eq=False)
class Job:
    config: Node
    options: Options
    method: Any
    dataset: Dataset
    engine: Engine
    overrides: tuple[str, ...]
    config_dir: str | None

    @classmethod
    def from_config(cls, config: Node, overrides: list[str], config_dir: str | None) -> Job:
        """Raises for any bad setting, naming its key."""
        top_level = {key: config[key] for key in ("seed", "k", "name", "force")}
        method = _built(config, "method", Segmenter | Clusterer)
        dataset = _built(config, "dataset", Dataset)
        job = cls(
            config | {"method": as_built(config["method"], method)},
            Options(**top_level),
            method,
            dataset,
            _built(config, "engine", Engine),
            tuple(overrides),
            config_dir,
        )
        if job.task == "segmentation" and job.options.k is not None:
            raise SettingError("k", f"{config['method_name']} segments, and makes no clusters.")
        return job

    @property
    def task(self) -> str:
        return "clustering" if isinstance(self.method, Clusterer) else "segmentation"

    @cached_property
    def settings_digest(self) -> str:
        """Of all settings that bear on the result, which the engine and the name do not."""
        named = [self.config[key] for key in ("method_name", "dataset_name", "method", "dataset")]
        return digest([*named, self.options.k, self.options.seed])

    @cached_property
    def targets(self) -> tuple[str, ...]:
        return tuple(targets([self.config["method"], self.config["dataset"]]))

    @cached_property
    def code_digest(self) -> str:
        return code_digest(self.targets)

    def identity(self, data_digest: str) -> str:
        """Equal for two jobs only if their settings, data and code are."""
        return digest([self.settings_digest, data_digest, self.code_digest])

    @property
    def title(self) -> str:
        chosen = ("method=", "dataset=", "experiment=", "name=", "force=", "engine", "hydra")
        rest = [text for text in self.overrides if not text.startswith(chosen)]
        return " ".join([self.config["method_name"], "on", self.config["dataset_name"], *rest])


@dataclass(frozen=True)
class Ending:
    job: Job
    run_id: str
    metrics: dict[str, float]
    error: str | None = None


def _built(config: Node, key: str, kind: Any) -> Any:
    built = build(config.get(key), key)
    if not isinstance(built, kind):
        names = " or ".join(option.__name__ for option in getattr(kind, "__args__", [kind]))
        raise SettingError(key, f"expected a {names}, got a {type(built).__name__}.")
    return built
