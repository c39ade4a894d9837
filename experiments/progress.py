"""Progress on standard error: a bar on a terminal, and nothing when piped."""

from collections.abc import Iterable, Iterator

from tqdm import tqdm

tqdm.monitor_interval = 0  # its thread would keep `fork_map` from forking


def progress[Item](items: Iterable[Item], title: str, total: int | None = None) -> Iterator[Item]:
    yield from tqdm(
        items, desc=title, total=total, disable=None, leave=False, delay=0.5, miniters=1
    )
