"""Documents, and a scripted model that writes questions from them."""

import io
import json
import re
import zipfile


def handbook(count=4):
    sections = (
        f"## Склад {n}\n\nКод склада {n} — **{7000 + n}**, меняют редко.\n" for n in range(count)
    )
    return "\n".join(["# Справочник\n", *sections])


def archive(contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in contents.items():
            file.writestr(name, content)
    return packed.getvalue()


def section_of(call):
    found = re.search(r"<section-(\w+)>\n(.*?)\n</section-\1>", call.prompt, re.DOTALL)
    return found[2] if found else ""


def proposals(*triples):
    keys = ("question", "answer", "quote")
    return json.dumps({"questions": [dict(zip(keys, triple, strict=True)) for triple in triples]})


def writer(call):
    """Two sound questions for each section of the handbook, and one that it cannot answer."""
    if call.parts("passage"):
        return json.dumps({"answered": False})
    n, code = re.search(r"склада (\d+) — \*\*(\d+)", section_of(call)).groups()
    if "Write up to" not in call.prompt:
        return json.dumps({"question": f"Какая площадь у склада {n}?"})
    return proposals(
        (f"Какой код у склада {n}?", code, f"код склада {n} - {code}"),
        (f"Часто ли обновляется шифр {n}?", "Редко", "меняют редко"),
    )
