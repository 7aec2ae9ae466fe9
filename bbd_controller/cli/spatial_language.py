"""`bbd ground`: grounds spatial sentences in an image, or builds a map from them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir, user_path
from bbd_controller.plotting.formats import with_format

if TYPE_CHECKING:
    import numpy as np

    from bbd_controller.experiments.relations.listener import Listener, Reply

MAX_SENTENCES = 30
_MARKED_FILE, _MAP_FILE = "marked.png", "map.png"


def ground(
    sentences: Annotated[
        list[str],
        Argument(
            metavar="SENTENCE...",
            help='Such as "red to the left of green", or "where is red relative to green?".',
        ),
    ],
    picture: Annotated[Path | None, Option(metavar="FILE", help="Use this image file.")] = None,
    camera: Annotated[
        str | None, Option(metavar="DEVICE|FILE", help="Use a frame of this camera or video.")
    ] = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Find what sentences describe in an image. With no image, build a mental map of them."""
    from bbd_controller.experiments.relations import figures
    from bbd_controller.experiments.relations.listener import Listener
    from bbd_controller.runtime.configure import configure

    listener = Listener(configure("relations", config, assignments or []).config)
    is_unquoted = all(len(each.split()) == 1 for each in sentences)
    parsed = listener.parse((" " if is_unquoted else "\n").join(sentences))
    if len(parsed) > MAX_SENTENCES:
        raise UserError(f"there are {len(parsed)} sentences, over the limit of {MAX_SENTENCES}")
    result: dict[str, Any] = {}
    if (image := _load_image(picture, camera)) is None:
        listener.imagine(seed)
        replies = [listener.consider(sentence) for sentence in parsed]
        name = with_format(_MAP_FILE, figure_format)
        path = output_dir(out, "ground", [name]) / name
        figures.draw_map(path, objects := listener.objects())
        result["map"] = {colour: listener.middle_px(mask) for colour, mask in objects.items()}
    else:
        listener.look(image, seed)
        replies = [listener.hear(sentence) for sentence in parsed]
        name = with_format(_MARKED_FILE, figure_format)
        path = output_dir(out, "ground", [name]) / name
        figures.draw_replies(path, [(image, listener.cell_px, reply) for reply in replies])
    answers = [_describe(listener, reply, image is None) for reply in replies]
    lines = [f"{each['sentence']}\n  {each['answer']}" for each in answers]
    result = {"sentences": answers, **result, "picture": str(path)}
    terminal.result(result, as_json, *lines, f"Picture: {path}")


def _load_image(picture: Path | None, camera: str | None) -> "np.ndarray | None":
    from bbd_controller.adapters.camera import require_usable
    from bbd_controller.experiments.relations import pictures

    if picture and camera:
        raise UserError("give --picture or --camera, not both")
    if camera:
        return require_usable(pictures.take_picture(camera), f"the camera {camera}")
    return require_usable(pictures.read_picture(user_path(picture)), picture) if picture else None


def _describe(listener: "Listener", reply: "Reply", is_map: bool) -> dict[str, Any]:
    sentence, target = reply.sentence, listener.middle_px(reply.target)
    colours = dict.fromkeys((sentence.target, sentence.reference))
    if not reply.is_match or target is None:
        missing = " or ".join(colour for colour in colours if colour not in listener.objects())
        answer = f"no match: nothing is {missing}" if missing else "no match"
    elif sentence.relation is None:
        answer = reply.where
    elif is_map:
        answer = "yes" if sentence.is_question else "in the map"
    else:
        answer = f"the {sentence.target} object at x = {target[0]:.0f}, y = {target[1]:.0f} pixels"
    return {
        "sentence": str(sentence),
        "match": reply.is_match,
        "answer": answer,
        "relations": reply.relations,
        "target": target,
        "reference": listener.middle_px(reply.reference),
    }
