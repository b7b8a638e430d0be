"""A table of whole commands, each beside a baseline."""

from benchmarks.timing import Cost


def print_heading(job: str, baseline: str, *more: str) -> None:
    columns = job, "Wall, s", "CPU, s", "Cores busy", "Peak MB", f"{baseline}, s", "CPU ratio", *more
    print(f"\n| {' | '.join(columns)} |\n|" + " --- |" * len(columns))


def print_row(job: str, cost: Cost, baseline: float, *more: str) -> None:
    """`baseline` is in seconds of CPU."""
    times = f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.cpu / cost.wall:.1f}"
    cells = job, *times, f"{cost.megabytes:.0f}", f"{baseline:.2f}", f"{cost.cpu / baseline:.1f}", *more
    print(f"| {' | '.join(cells)} |", flush=True)
