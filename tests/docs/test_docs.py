"""The manual is true to the product: its commands run, and what it names exists."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from bbd_controller.brains import EVOLVABLE
from bbd_controller.core.config import flatten, leaves
from bbd_controller.core.profile import Base, Profile, Topics, load_profile, shipped_robots
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.reproduce.protocols import require_claims
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.registry import open_experiment
from scripts.manual.settings import rows
from tests.support.manual import PAGES, ROOT, Command, File, Program, page, parse
from tests.support.reader import Reader, bbd_commands, parse_arguments

# The starts of commands and programs that are not run here, and why. Any other must run.
NOT_RUN = {
    "sudo apt install": "needs root; .ci/run installs the same packages",
    "source ": "there is nothing to source outside an install",
    "export ": "changes only the reader's shell",
    "read -rs": "asks for a password",
    "make ": "builds an environment; .ci/run runs it",
    "pip ": "needs a registry; tests/ros/test_install.py builds a wheel, and installs by pip",
    "ros2 launch": "needs a `ros2` command; tests/ros/test_install.py runs every launch file",
    "bbd reproduce": "takes minutes; tests/integration/protocols runs them small",
    "python examples/ppo.py": "takes minutes; tests/ros/test_gymnasium_nodes.py runs it small",
    "bbd run navigation --brain examples/ppo.py": "needs that model; the same test runs it",
    "bbd replay ppo": "needs that run; the same test replays it",
    "avrdude ": "flashes a board",
    "scp ": "copies to a NAO",
    "from dask_jobqueue": "needs SLURM; tests/integration/test_cluster.py runs its job script",
}
ON_NODES = {"README.md"}  # Starting nodes is dear, and gives the bytes that one process does.
SKELETON = ["The idea", "The equations", "Our departures", "What to try", "Results", "Settings"]
ROBOT_SKELETON = ["Setting up", "Running", "What stops it"]


def is_run(step):
    return isinstance(step, File) or not step.text.startswith(tuple(NOT_RUN))


def is_repeat(step, name):
    """Whether an earlier page runs the same command, and no later step can need it."""
    return (
        isinstance(step, Command)
        and step.text.startswith(("bbd run", "bbd eval", "bbd doctor", "bbd sweep"))
        and "--out" not in step.words
        and any(step in page(each).commands for each in PAGES[: PAGES.index(name)])
    )


def to_follow(name):
    return [step for step in page(name).steps if is_run(step) and not is_repeat(step, name)]


def as_parameter(name):
    on_robot = re.compile(r"bbd (run|onboard|doctor|tutor)\b.*--(robot (?!sim)|address)")
    is_real_time = any(on_robot.match(step.text) for step in to_follow(name))
    return pytest.param(name, marks=[pytest.mark.realtime] * is_real_time)


@pytest.mark.parametrize("name", [as_parameter(name) for name in PAGES if to_follow(name)])
def test_page_can_be_followed(name):
    assert not Path.cwd().is_relative_to(ROOT)
    with Reader(on_nodes=name in ON_NODES) as reader:
        for step in to_follow(name):
            reader.follow(step)


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        (Command("ls"), "list this in NOT_RUN"),
        (Command("bbd run phonotaxis --colour red"), "No such option"),
        (Command("bbd evaluate phonotaxis --brain unmade/brain.npz"), "unmade"),
        (Command("bbd doctor --robot mine.yaml"), "there is no fake for"),
        (Command("dask scheduler"), "--host 127.0.0.1"),
        (Program("address = 'tcp://127.0.0.1:1'"), "not the rig's"),
    ],
)
def test_step_that_cannot_be_followed_fails(step, complaint):
    with Reader() as reader, pytest.raises(Exception, match=complaint):
        reader.follow(step)


def test_every_kind_of_block_is_found_or_refused():
    text = "1. Save this as `a.yaml`:\n\n   ```yaml\n   a: 1\n   ```\n"
    text += "```sh\n# Why.\nbbd list \\\n  --json && make test  # And why.\n```\n```python\nx\n```"
    commands = [Command("bbd list --json"), Command("make test")]
    assert parse(text).steps == [File("a.yaml", "a: 1\n"), *commands, Program("x\n")]
    for unmarked in "```\nbbd list\n```", "```bash\nbbd list\n```", "    bbd list":
        with pytest.raises(AssertionError, match="bbd list"):
            parse(unmarked)


def test_every_exception_is_still_needed():
    texts = [step.text for name in PAGES for step in page(name).steps]
    assert [start for start in NOT_RUN if not any(t.startswith(start) for t in texts)] == []
    for test in re.findall(r"tests/[\w/]+\.py", " ".join(NOT_RUN.values())):
        assert (ROOT / test).exists()


def check_make(words):
    rules = re.findall(r"^([\w ]+\w):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    targets = " ".join(rules).split()
    assert {word for word in words[1:] if "=" not in word} <= set(targets)


def check_pip(words):
    for extras in re.findall(r"\.\[(.*?)\]", " ".join(words)):
        for extra in extras.split(","):
            assert f'"{extra}":' in (ROOT / "setup.py").read_text()


@cache
def launch_arguments():
    """Read from the source, since importing it needs `launch`."""
    source = (ROOT / "bbd_controller/ros/launching.py").read_text()
    return set(re.findall(r'"(\w+)": \("', source))


def check_launch(words):
    _, _, package, file, *arguments = words
    assert package == "bbd_controller"
    assert (ROOT / "launch" / file).exists()
    given = dict(argument.split(":=") for argument in arguments)
    assert set(given) <= launch_arguments()
    if (name := file.removesuffix(".launch.py")) != "onboard":
        typed = [each for each in given.get("set", "").split(";") if each]
        configure(name, given.get("config"), typed, given.get("robot", "sim"), given.get("brain"))


def check_reproduce(words):
    given = parse_arguments(*words[1:])
    for name in given["names"] or ():
        config = given["config"] or open_experiment(name)[1].published_config
        require_claims(configure(name, config, given["assignments"] or []))


CHECKS = {
    "make ": check_make,
    "pip ": check_pip,
    "ros2 launch": check_launch,
    "bbd reproduce": check_reproduce,
}


@pytest.mark.parametrize("name", [n for n in PAGES if not all(map(is_run, page(n).steps))])
def test_command_that_is_not_run_names_what_exists(name):
    for step in page(name).steps:
        if isinstance(step, File):
            Path(step.name).write_text(step.text, encoding="utf-8")
        elif isinstance(step, Program):
            compile(step.text, name, "exec")
        elif not is_run(step):
            print(step.text)
            for start, check in CHECKS.items():
                if step.text.startswith(start):
                    check(step.words)
            for word in step.words:
                assert (ROOT / word).exists() or not word.startswith(("hardware/", "config/"))


def test_every_link_and_anchor_resolves():
    in_menu = re.findall(r" ([\w/]+\.md)$", (ROOT / "mkdocs.yml").read_text(), re.MULTILINE)
    broken, reached = [], set(in_menu)
    for name in PAGES:
        for link in (url for url in map(urlsplit, page(name).links) if not url.scheme):
            path = ((ROOT / name).parent / link.path).resolve() if link.path else ROOT / name
            target = str(path.relative_to(ROOT))
            reached |= {target} - {name}
            if not path.exists() or (link.fragment and link.fragment not in page(target).anchors):
                broken.append(f"{name}: {link.geturl()}")
    assert broken == []
    pictures = [str(p.relative_to(ROOT)) for p in ROOT.glob("docs/**/*.*") if p.suffix != ".md"]
    assert {*PAGES, *pictures} - reached == set()


@cache
def every_setting():
    setups = [
        *map(configure, EXPERIMENTS),
        *(configure("preference", brain=family, makes_brain=True) for family in EVOLVABLE),
    ]
    models = [Profile, *(type(setup.config) for setup in setups)]
    # own_brain.md has a class with the parameter `gain`.
    return {key for model in models for key, _ in leaves(model)} | {"tuning.gain"}


def unknown_names(span, options):
    """Yield the commands, options, launch arguments, settings and files that do not exist."""
    words = span.split()
    if words[0] == "bbd" and re.fullmatch(r"[a-z][a-z-]+", "".join(words[1:2])):
        options = {words[1]: options[words[1]]} if words[1] in options else {}
        yield from [] if options else [words[1]]
    if words[0] == "bbd" or span.startswith("--"):
        known = {"--help"}.union(*options.values())
        yield from set(re.findall(r"--[a-z][a-z-]*", span)) - known
    yield from set(re.findall(r"(\w+):=", span)) - launch_arguments()
    sections = "|".join({key.split(".")[0] for key in every_setting() if "." in key})
    for key in re.findall(rf"(?<![\w./])(?:{sections})\.[a-z][a-z0-9_.]*", span):
        is_file = key.endswith((".py", ".png", ".csv", ".jsonl", ".yaml", ".npz"))
        if not (is_file or any(f"{each}.".startswith(f"{key}.") for each in every_setting())):
            yield from [] if key.endswith("_") else [key]  # As in `task.goal_*`.
    if re.fullmatch(r"[a-z_]+(/[a-z0-9_]+)+\.(py|yaml|rviz|urdf)", span):
        places = ROOT, ROOT / "bbd_controller"
        is_ours = any((place / span.split("/")[0]).is_dir() for place in places)
        if is_ours and not any((place / span).exists() for place in places):
            yield span


def bbd_options():
    return {
        name: {option for parameter in command.params for option in parameter.opts}
        for name, command in bbd_commands().items()
    }


def test_every_command_option_setting_and_file_in_the_text_exists():
    options = bbd_options()
    wrong = "bbd walk", "bbd list --seed 1", "--fast", "robt:=x", "tuning.leson=1", "core/none.py"
    assert all(list(unknown_names(span, options)) for span in wrong)
    found = [(n, x) for n in PAGES for span in page(n).spans for x in unknown_names(span, options)]
    assert found == []


def test_commands_page_has_every_command():
    spans = [span.split()[:2] for span in page("docs/commands.md").spans]
    assert [name for name in bbd_options() if ["bbd", name] not in spans] == []


def sections(name):
    return [text for level, text in page(name).headings if level == 2]


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_experiment_has_a_page_with_the_skeleton_and_its_settings(experiment):
    name = f"docs/{experiment}.md"
    assert [text for text in sections(name) if text in SKELETON] == SKELETON
    assert name in page("README.md").links
    assert f"\n<!-- settings: {experiment} -->\n" in (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_generated_tables_give_every_setting_a_meaning_and_its_true_default(experiment):
    defaults, listed = flatten(configure(experiment).config), rows("shared") | rows(experiment)
    assert [key for key in defaults if not listed[key].meaning] == []
    typed = [f"{k}={listed[k].default}" for k in defaults if k != "brain" and listed[k].default]
    assert flatten(configure(experiment, assignments=typed).config) == defaults


@pytest.mark.parametrize("family", EVOLVABLE)
def test_generated_table_of_a_family_has_its_true_defaults(family):
    typed = [f"{key}={row.default}" for key, row in rows(family).items()]
    usual, listed = (
        configure("preference", None, each, brain=family, makes_brain=True).config
        for each in ([], typed)
    )
    assert typed
    assert listed == usual


@pytest.mark.parametrize("robot", shipped_robots())
def test_robot_has_a_page_with_the_skeleton_and_a_run(robot):
    stem = "nao" if load_profile(robot).has_joints else {"mecanum": "holonomic"}.get(robot, robot)
    name = f"docs/robots/{stem}.md"
    assert [text for text in sections(name) if text in ROBOT_SKELETON] == ROBOT_SKELETON
    runs = [each.words[2:] for each in page(name).commands if each.text.startswith("bbd run")]
    assert robot in [parse_arguments("run", *words)["robot"] for words in runs]


@pytest.mark.parametrize("robot", shipped_robots())
def test_robot_has_a_row_that_says_what_it_was_tried_against(robot):
    (tried,) = (row[1] for row in page("docs/hardware.md").rows if f"`{robot}`" in row[0])
    assert tried


def test_generated_table_of_a_profile_explains_its_base_and_topics():
    listed = rows("profile")
    for key, field in (*leaves(Base, "base."), *leaves(Topics, "topics.")):
        assert listed[key].meaning == field.description
