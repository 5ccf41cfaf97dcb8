"""A scenario as the text of a link or of a saved file, and back."""

import base64
import json
import zlib
from collections.abc import Mapping

from hdviz.errors import InputError, require
from hdviz.model.given import Given
from hdviz.model.moment_files import read_scenario_file
from hdviz.model.parts import LARGEST_SAVED, read_object
from hdviz.model.scenario import LARGEST_FILE, Scenario

# A scenario and a pinned one then stay under the 8 kB that proxies allow a request's first line.
LONGEST_TEXT = 3500
MOST_NUMBERS = 3000
MOST_SETTINGS = 200  # several times as many as there are


def is_bulky(scenario: Scenario) -> bool:
    """Whether it holds so many numbers that no link could."""
    parts = [part for each in scenario.populations for part in (each.mean, each.covariance)]
    return sum(part.values.array.size for part in parts if isinstance(part, Given)) > MOST_NUMBERS


def encode_scenario(scenario: Scenario) -> str:
    """Its JSON, compressed by zlib, in URL-safe base64."""
    packed = zlib.compress(json.dumps(scenario.to_dict(), separators=(",", ":")).encode(), 9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def decode_scenario(text: str) -> Scenario:
    damaged = "It is cut short or altered. Copy the whole link again."
    # Only a pinned scenario from a saved file is this long, and so can hold whole matrices.
    most = LARGEST_SAVED if len(text) > LONGEST_TEXT else LARGEST_FILE
    unpacker = zlib.decompressobj()
    try:
        spec = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), most)
    except (ValueError, zlib.error) as error:
        raise InputError(damaged, code="damaged_link") from error
    if not unpacker.eof:
        raise InputError(damaged, code="damaged_link")
    return Scenario.from_json(spec)


def saved_file(scenario: Scenario, settings: Mapping[str, str]) -> str:
    """The scenario's JSON, with the link's other parameters under "settings"."""
    return json.dumps(scenario.to_dict() | {"settings": settings}, indent=2, ensure_ascii=False)


def read_saved_file(content: bytes, name: str) -> tuple[Scenario, dict[str, str] | None]:
    """The settings are None if the file has none, as in an older one or one of moments."""
    scenario = read_scenario_file(content, name)
    if name.lower().endswith((".csv", ".npz")):
        return scenario, None
    if (settings := json.loads(content).get("settings")) is None:
        return scenario, None
    if len(read_object(settings, "settings", [])) > MOST_SETTINGS:
        raise InputError(
            f"settings has {len(settings):,} fields. Give at most {MOST_SETTINGS}.",
            code="wrong_length",
            argument="settings",
        )
    for key, text in settings.items():
        require(text, str, f"settings.{key}", "Write it as text, in quotation marks.")
    return scenario, settings
