"""The example notebook runs in a real Jupyter kernel, and answers its question."""

import json
import signal
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tests.support import ROOT

NOTEBOOK = ROOT / "examples/one_eye.ipynb"
REPORT = """
import json
print(json.dumps(study.summary.rows()))
"""
TOO_LONG = "bbd.evolve(OneEye, 'ctrnn', settings={'evolution.generations': 100_000})"
MISTAKE = "bbd.evaluate(OneEye, Reflex, settings={'nois': 0.1})"


class Client(NotebookClient):
    """Presses the stop button once the progress bar of TOO_LONG has moved."""

    progress = ()

    def process_message(self, message, cell, index):
        if cell.source == TOO_LONG and message["msg_type"] == "update_display_data":
            self.progress = [*self.progress, message["content"]["data"]["text/html"]]
            if len(self.progress) == 1:
                self.km.provisioner.process.send_signal(signal.SIGINT)
        return super().process_message(message, cell, index)


def test_notebook_is_stored_without_outputs():
    cells = [cell for cell in nbformat.read(NOTEBOOK, 4).cells if cell.cell_type == "code"]
    assert cells
    assert all(not cell.outputs and cell.execution_count is None for cell in cells)


def test_notebook_shows_that_memory_helps_and_survives_an_interrupt(tmp_path_factory, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR":
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("jupyter")))
    notebook = nbformat.read(NOTEBOOK, 4)
    failing = {"metadata": {"tags": ["raises-exception"]}}
    notebook.cells += [nbformat.v4.new_code_cell(text, **failing) for text in (TOO_LONG, MISTAKE)]
    notebook.cells += [nbformat.v4.new_code_cell(REPORT)]
    (client := Client(notebook, timeout=600)).execute()

    *own, interrupted, mistaken, report = (c.outputs for c in notebook.cells if "outputs" in c)
    shown = [output.get("data", {}) for outputs in own for output in outputs]
    assert sum("image/png" in each for each in shown) == 4
    assert any("<td>recurrent</td>" in each.get("text/html", "") for each in shown)
    reflex, recurrent = json.loads(report[0].text)
    assert reflex["success_rate_high"] < recurrent["success_rate_low"]
    assert client.progress[0].startswith("<progress value=")
    assert "of 100000, best fitness" in client.progress[0]
    assert interrupted[-1].ename == "KeyboardInterrupt"
    assert mistaken[-1].traceback == [
        "UserError: --set: unknown key 'nois'; the nearest valid one is 'noise'"
    ]
    assert list(Path().iterdir()) == []
