"""Any edit of any layout gives the wanted data, and leaves each comment with its item."""

import copy
import re

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdgauge.config.yaml_rewrite import rewrite
from crowdgauge.config.yaml_spans import parse_spans


class Author:
    """Writes a random document. Each key and scalar is a word of its own, and each comment names its item's word."""

    def __init__(self, random):
        self.random, self.count, self.anchors, self.step = random, 0, [], random.choice([2, 4])

    def word(self):
        self.count += 1
        return f"w{self.count}é"

    def maybe(self, text):
        return text if self.random.random() < 0.5 else ""

    def flow(self, depth):
        if depth == 0 or self.random.random() < 0.4:
            return self.word()
        items = [self.flow(depth - 1) for _ in range(self.random.randint(0, 3))]
        return self.random.choice(
            [f"[{', '.join(items)}]", "{" + ", ".join(f"{self.word()}: {i}" for i in items) + "}"]
        )

    def mapping(self, column, depth):
        lines, pad = [], " " * column
        if self.anchors and self.random.random() < 0.15:
            lines.append(f"{pad}<<: *{self.random.choice(self.anchors)}")
        for _ in range(self.random.randint(1, 3)):
            key, inner = self.word(), column + self.step
            beside, kind = self.maybe(f"  # beside {key}"), self.random.randrange(7) if depth else 0
            lines += filter(None, [self.maybe(f"{pad}# above {key}")])
            if kind in (1, 2):
                anchor = self.maybe(f"a{self.count}")
                lines += [f"{pad}{key}:{anchor and ' &'}{anchor}{beside}", *self.mapping(inner, depth - 1)]
                self.anchors += filter(None, [anchor])
            elif kind == 3:
                lines += [f"{pad}{key}:{beside}", *self.items(self.random.choice([column, inner]), "- {}")]
            elif kind == 4:
                lines += [f"{pad}{key}: [{beside}", *self.items(inner, "{},"), f"{pad} ]"]
            elif kind == 5 and self.anchors:
                lines.append(f"{pad}{key}: *{self.random.choice(self.anchors)}{beside}")
            elif kind == 6:
                lines += [f"{pad}{key}:{beside}", f"{pad}- {self.word()}: x", f"{pad}  {self.word()}: y"]
            else:
                lines.append(f"{pad}{key}: {self.flow(2)}{beside}")
        return lines

    def items(self, column, form):
        for word in [self.word() for _ in range(self.random.randint(1, 3))]:
            yield from filter(None, [self.maybe(" " * column + f"# above {word}")])
            yield " " * column + form.format(word) + self.maybe(f"  # beside {word}")


def collections(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from collections(item)


def unshared(value):
    if isinstance(value, dict):
        return {key: unshared(item) for key, item in value.items()}
    return [unshared(item) for item in value] if isinstance(value, list) else value


def change(data, author):
    """Adds, removes or replaces one item, and returns what is gone."""
    random, new = author.random, yaml.safe_load(author.flow(3))
    target = random.choice(list(collections(data)))
    places = list(target) if isinstance(target, dict) else list(range(len(target)))
    action = random.choice(["add", "remove", "replace"]) if places and (target is not data or places[1:]) else "add"
    if action == "add":
        if isinstance(target, dict):
            target[author.word()] = new
        else:
            target.insert(random.randint(0, len(target)), new)
        return None
    gone = copy.deepcopy(target[place := random.choice(places)])
    if action == "remove":
        del target[place]
        return [place, gone]
    target[place] = new
    return gone


@settings(max_examples=400)
@given(st.randoms(use_true_random=True), st.sampled_from(["\n", "\r\n"]), st.integers(1, 3))
def test_the_text_says_what_is_wanted_and_every_other_comment_stays_with_its_item(random, newline, changes):
    author = Author(random)
    text = "".join(line + newline for line in author.mapping(0, 3))
    wanted = unshared(yaml.safe_load(text))
    gone = repr([change(wanted, author) for _ in range(changes)])
    edited = rewrite(text, parse_spans(text), wanted, {})
    assert yaml.safe_load(edited) == wanted

    lines = edited.splitlines()
    for side, word in re.findall(r"# (above|beside) (\w+)", text):
        if word not in gone:
            [number] = [number for number, line in enumerate(lines) if line.endswith(f"# {side} {word}")]
            assert word in lines[number + (side == "above")].partition("#")[0], edited
    assert "\n" not in edited.replace(newline, "")
