"""From the binary glTF that Blender writes to one file in meters, binary or not."""

import base64
import json
import struct
from pathlib import Path

# The file's magic, version and length, and then the text's length and kind.
_HEAD = struct.Struct("<4sIII4s")
_CHUNK_HEAD = 8  # bytes


def finish_gltf(source: Path, target: Path, unit: float) -> None:
    """A .gltf gets its data inside it, so that there is no side file to fall out of step."""
    data = source.read_bytes()
    end = _HEAD.size + _HEAD.unpack_from(data)[3]
    document, binary = json.loads(data[_HEAD.size : end]), data[end:]
    if unit != 1:  # Blender's exporter takes a unit for a meter
        (scene,), nodes = document["scenes"], document["nodes"]
        nodes.append({"name": "Meters", "scale": [unit] * 3, "children": scene["nodes"]})
        scene["nodes"] = [len(nodes) - 1]
    if target.suffix.lower() == ".gltf":
        for buffer in document.get("buffers", ()):
            encoded = base64.b64encode(binary[_CHUNK_HEAD:]).decode()
            buffer["uri"] = f"data:application/octet-stream;base64,{encoded}"
        target.write_text(json.dumps(document), encoding="ascii")
        return
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    head = _HEAD.pack(b"glTF", 2, _HEAD.size + len(text) + len(binary), len(text), b"JSON")
    target.write_bytes(head + text + binary)
