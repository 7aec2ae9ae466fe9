"""`bbd reproduce`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from bbd_controller.api import batches, terminal
from bbd_controller.api.output import Output
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import remove_if_empty, write_json
from bbd_controller.experiments import WITH_CLAIMS
from bbd_controller.plotting.formats import also_saved_as

if TYPE_CHECKING:
    from bbd_controller.reproduce.report import Report
    from bbd_controller.runtime.setup import Setup

CLAIMS, PAGE, TABLE = "claims.json", "report.html", "results.md"


def reproduce(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME]...", help="Experiments to reproduce. Default: all."),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Judge every claim on fewer samples, by the same criteria.")
    ] = False,
    resume: options.Resume = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Rerun the papers' protocols, and write one report of their claims."""
    from bbd_controller.jobs import serialization
    from bbd_controller.jobs.result_cache import FILE_NAME, open_result_cache
    from bbd_controller.jobs.scheduler import run_plans
    from bbd_controller.reproduce.context import CopyingFigures, ReproduceContext
    from bbd_controller.reproduce.protocols import Reproduction, protocol
    from bbd_controller.reproduce.report import Report

    setups, cores = _setups(names, config, assignments), batches.cores(workers, cluster)
    settings: dict[str, Any] = {"experiments": " ".join(setups), "seed": seed, "quick": quick}
    settings["format"] = figure_format
    for label, setup in setups.items():
        identity = serialization.identity(setup)
        settings |= {f"{label}: {key}": value for key, value in identity.items()}
    words = ["reproduce", *(Path(name).name for name in names or [])]
    command = f"{batches.command(words, config, ['--quick'] * quick, assignments)} --seed {seed}"
    kind, files = "reproduction", [CLAIMS, PAGE, TABLE, *setups]
    output = Output(out or True, resume=resume)
    with (
        batches.open_executor(cluster, cores) as executor,
        output.locked_folder("reproduce", kind, FILE_NAME, files) as folder,
        open_result_cache(folder, settings, kind) as cache,
        also_saved_as(figure_format),
    ):
        cores_each = 1 if cluster else max(1, cores // len(setups))
        plans = {
            label: protocol(setup, ReproduceContext(folder / label, seed, quick), cores_each)
            for label, setup in setups.items()
        }
        try:
            with terminal.progress(f"Reproducing in {folder}") as show:
                copying = CopyingFigures(executor, figure_format)
                outcomes = dict(run_plans(copying, plans.items(), cache, show))
        finally:
            for label in setups:
                remove_if_empty(folder / label)
        found = [Reproduction.from_outcome(folder / label, outcomes[label]) for label in setups]
        failed = {each.label: each.failure for each in found if each.failure}
        if len(failed) < len(found):
            _write_report(Report(command, quick, found), folder, figure_format, as_json)
        cache.is_wanted = bool(failed)
        for label, failure in failed.items():
            raise batches.labelled(failure, label) if len(found) > 1 else failure


def _setups(
    names: list[str] | None, config: str | None, assignments: list[str] | None
) -> dict[str, "Setup"]:
    from bbd_controller.reproduce.protocols import require_claims
    from bbd_controller.runtime.configure import configure
    from bbd_controller.runtime.naming import reject_microphone
    from bbd_controller.runtime.registry import open_experiment

    setups: dict[str, Setup] = {}
    for name in names or WITH_CLAIMS:
        published = open_experiment(name)[1].published_config
        setup = configure(name, config or published, assignments or [], stored_settings=False)
        reject_microphone(setup.config)
        require_claims(setup)
        if setups.setdefault(setup.label, setup).name != setup.name:
            raise UserError(f"two experiments would share the folder {setup.label}; rename one")
    return setups


def _write_report(report: "Report", folder: Path, figure_format: str, as_json: bool) -> None:
    from bbd_controller.reproduce.report import QUICK, write_page, write_table

    def wanted(figure: Path) -> str:
        """A user's protocol may have saved only its own PNG."""
        copy = figure.with_suffix(f".{figure_format}")
        return str(copy if copy.exists() else figure)

    write_page(folder / PAGE, report)
    write_table(folder / TABLE, report)
    claims, lines, found = [], [], report.reproductions
    for each in found:
        lines.append(f"{each.label}: {each.failure}" if each.failure else each.label)
        for claim in each.claims:
            figure = wanted(folder / each.label / claim.figure) if claim.figure else None
            claims.append({"experiment": each.label, **asdict(claim), "figure": figure})
            ours = "Our check: " * (claim.source != "paper")
            lines.append(f"  {claim.verdict:12}{ours}{claim.claim}")
            headings = "published:", "measured:", "95%:", "control:", "fitted:"
            texts = claim.published, claim.measured, claim.interval, claim.control, claim.fitted
            details = zip(headings, texts, strict=True)
            lines += [f"{'':14}{heading:11}{text}" for heading, text in details if text]
    result = {
        "claims": claims,
        "figures": [wanted(figure) for each in found for figure in each.figures],
        "report": str(folder / PAGE),
        "table": str(folder / TABLE),
        "quick": report.is_quick,
        "failures": {each.label: str(each.failure) for each in found if each.failure},
    }
    write_json(folder / CLAIMS, result)
    lines += [*[QUICK] * report.is_quick, report.summary, f"Report: {folder / PAGE}"]
    terminal.result(result, as_json, *lines)
