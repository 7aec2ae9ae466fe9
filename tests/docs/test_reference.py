"""The API reference has every name that is exported, or that the manual or an example imports."""

import ast
import inspect
import re
from importlib import import_module

import bbd_controller
from bbd_controller import analysis, equations
from bbd_controller.brains import own
from tests.support.manual import PAGES, ROOT, Program, page


def imported():
    programs = [step.text for name in PAGES for step in page(name).steps if type(step) is Program]
    programs += [path.read_text(encoding="utf-8") for path in ROOT.glob("examples/*.py")]
    for node in (node for text in programs for node in ast.walk(ast.parse(text))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("bbd_controller."):
            yield from ((node.module, alias.name) for alias in node.names)


def test_reference_lists_every_public_name():
    modules = bbd_controller, analysis, equations, own
    public = {(module.__name__, name) for module in modules for name in module.__all__}
    text = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("docs/reference/*.md"))
    listed = set(re.findall(r"^::: ([\w.]+)\.(\w+)$", text, re.MULTILINE))
    constants = set(re.findall(r"`([A-Z_]+)`", text))
    missing = {each for each in {*public, *imported()} - listed if each[1] not in constants}

    def definition(module, name):
        found = getattr(import_module(module), name)
        return inspect.getmodule(found), name

    # A name may be listed under another module that exports it.
    others = {definition(*each) for each in listed if each[1] in {name for _, name in missing}}
    assert len(public) > 60
    assert {each for each in missing if definition(*each) not in others} == set()
