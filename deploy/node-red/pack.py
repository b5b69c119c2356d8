"""Copies the files in source/ into the flow's nodes. Run it after changing one of them."""

import json
from pathlib import Path

HERE = Path(__file__).parent
FLOW = HERE / "node-red-flow.json"
# A node's id, the property that holds its code, and the files that make up that code.
CODE = {
    "rooflight-remember": ("func", ["remember.js"]),
    "rooflight-present": ("func", ["present.js", "pictures.js"]),
    "rooflight-view": ("format", ["page.vue"]),
    "rooflight-style": ("format", ["page.css"]),
}


def packed() -> str:
    nodes = json.loads(FLOW.read_text(encoding="utf-8"))
    for node in nodes:
        if node["id"] in CODE:
            key, files = CODE[node["id"]]
            node[key] = "\n".join((HERE / "source" / f).read_text(encoding="utf-8") for f in files)
    return json.dumps(nodes, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    FLOW.write_text(packed(), encoding="utf-8")
