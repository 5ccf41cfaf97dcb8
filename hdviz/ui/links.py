"""A scenario as the text of a link or of a saved file, and back."""

import base64
import json
import zlib
from collections.abc import Mapping

from hdviz.errors import InputError, require
from hdviz.model.parts import read_object
from hdviz.model.scenario import LARGEST_FILE, Scenario


def encode_scenario(scenario: Scenario) -> str:
    """Its JSON, compressed by zlib, in URL-safe base64."""
    packed = zlib.compress(json.dumps(scenario.to_dict(), separators=(",", ":")).encode(), 9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def decode_scenario(text: str) -> Scenario:
    damaged = "It is cut short or altered. Copy the whole link again."
    unpacker = zlib.decompressobj()
    try:
        spec = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), LARGEST_FILE)
    except (ValueError, zlib.error) as error:
        raise InputError(damaged, code="damaged_link") from error
    if not unpacker.eof:
        raise InputError(damaged, code="damaged_link")
    return Scenario.from_json(spec)


def saved_file(scenario: Scenario, settings: Mapping[str, str]) -> str:
    """The scenario's JSON, with the link's other parameters under "settings"."""
    return json.dumps(scenario.to_dict() | {"settings": settings}, indent=2, ensure_ascii=False)


def read_saved_file(content: bytes) -> tuple[Scenario, dict[str, str] | None]:
    """The settings are None if the file has none, as in one that `Scenario.to_json` wrote."""
    scenario = Scenario.from_json(content)
    if (settings := json.loads(content).get("settings")) is None:
        return scenario, None
    for name, text in read_object(settings, "settings", []).items():
        require(text, str, f"settings.{name}", "Write it as text, in quotation marks.")
    return scenario, settings
