"""`bbd analyze`."""

import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import BAG_FOLDER, output_dir, remove_if_empty

REPORT_FILE, _CSV_FOLDER, _FIGURES_FOLDER = "report.html", "csv", "figures"
_MAX_BAGS = 12
_ROWS_DRAWN = 8000  # Per series: a few for each pixel of a figure.


def analyze(
    paths: Annotated[
        list[Path], Argument(metavar="BAG...", help="Bag folders, bag files or run folders.")
    ],
    csv: Annotated[bool, Option("--csv", help="Also write every series as a CSV file.")] = False,
    brain: options.OwnBrain = None,
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Write one self-contained HTML report of a bag, or of several side by side."""
    if len(paths) > _MAX_BAGS:
        raise UserError(f"one report compares at most {_MAX_BAGS} bags, not {len(paths)}")
    folder = output_dir(out, "analysis", [*report_files(figure_format), *[_CSV_FOLDER] * csv])
    try:
        result = write_analysis(paths, folder, csv, brain, figure_format)
    finally:
        remove_if_empty(folder)
    text = f"Report: {result['report']}" + (f"\nSeries: {result['csv']}" if csv else "")
    text += f"\nFigures: {result['figures']}" if result["figures"] else ""
    terminal.result(result, as_json, text)


def report_files(figure_format: str) -> tuple[str, ...]:
    """The page holds its figures. In a vector format they are also files, for a paper."""
    return (REPORT_FILE,) if figure_format == "png" else (REPORT_FILE, _FIGURES_FOLDER)


def write_analysis(
    paths: list[Path],
    folder: Path,
    csv: bool = False,
    brain: str | None = None,
    figure_format: str = "png",
) -> dict[str, Any]:
    from bbd_controller.analysis.bag_summary import BagSummary
    from bbd_controller.analysis.figures import Subject
    from bbd_controller.analysis.report import write_report
    from bbd_controller.analysis.tables import Arrays, CsvFiles
    from bbd_controller.recording.bag import Bag
    from bbd_controller.runtime.bags import given_brain
    from bbd_controller.runtime.registry import load_report

    bags, subjects = [Bag(path) for path in paths], []
    given = given_brain(brain)
    with (
        terminal.progress("Reading") as show,
        tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch,
    ):
        for i, (bag, label) in enumerate(zip(bags, _labels(paths), strict=True)):
            arrays = Arrays(_ROWS_DRAWN)
            subfolder = str(i + 1) if len(bags) > 1 else ""
            files = [CsvFiles(Path(scratch, _CSV_FOLDER, subfolder))] if csv else []
            summary = BagSummary(bag, [arrays, *files], partial(show, i / len(bags)), given)
            for each in files:
                each.finish(summary)
            own = load_report(summary.run.manifest.experiment) if summary.run else []
            subjects.append(Subject(label, summary, arrays.series(), arrays.largest_stride, *own))
        show(1.0, "Drawing")
        figures = folder / _FIGURES_FOLDER if report_files(figure_format)[1:] else None
        write_report(subjects, folder / REPORT_FILE, figures, figure_format)
        if csv:
            Path(scratch, _CSV_FOLDER).rename(folder / _CSV_FOLDER)
    total: Counter[str] = Counter()
    each_bag = []
    for path, subject in zip(paths, subjects, strict=True):
        counts, problems = subject.summary.counts, subject.summary.problems
        terminal.warn_about(path, problems)
        total.update(counts)
        each_bag.append({"bag": str(path), "topics": counts, "problems": problems})
    return {
        "report": str(folder / REPORT_FILE),
        "csv": str(folder / _CSV_FOLDER) if csv else None,
        "figures": figures and str(figures),
        "topics": dict(total),
        "bags": each_bag,
    }


def _labels(paths: list[Path]) -> list[str]:
    """Name each bag by its run's folder, and number them if there are several."""
    whole = [path.resolve() for path in paths]
    names = [(path.parent if path.name == BAG_FOLDER else path).name for path in whole]
    return names if len(names) == 1 else [f"{i}. {name}" for i, name in enumerate(names, 1)]
