"""A scenario as the text of a link, and back."""

import base64
import json
import zlib

from hdviz.errors import InputError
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
