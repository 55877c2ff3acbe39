"""A dashboard's queries, as Grafana would send them."""

import re


def queries(board):
    panels = {
        f"{panel['title']}: {each['refId']}": each["expr"] for panel in board["panels"] for each in panel["targets"]
    }
    return panels | {each["name"]: each["expr"] for each in board.get("annotations", {}).get("list", ())}


def filled(query, step_s=5, **variables):
    query = query.replace("$__rate_interval", "20s").replace("$__interval", f"{step_s}s")
    return re.sub(r"\$\{(\w+):raw\}", lambda match: variables[match[1]], query)
