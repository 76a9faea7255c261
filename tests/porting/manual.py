"""Reads the spellings and their marks from the manual's tables."""

import re
from dataclasses import dataclass

PEERS = ["NumPy", "PyTorch"]
CRATE = "ndarray-ops"


@dataclass(frozen=True)
class Claim:
    """That a spelling in Python and one in Rust give the same answer, but for the differences that are marked."""

    line: int
    section: str
    peer: str
    python: str
    marks: tuple[str, ...]
    rust: str

    def __str__(self) -> str:
        return f"line {self.line}, {self.peer}'s `{self.python}` against `{self.rust}`"


@dataclass
class Manual:
    claims: list[Claim]
    # The section that each mark links to, if there is such a section.
    sections: dict[str, str]


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).strip().replace(" ", "-")


def spellings(cell: str) -> list[tuple[str, tuple[str, ...]]]:
    """Each piece of code in a cell, with the marks that follow it."""
    return [(code, tuple(re.findall(r"\[(.+?)\]", after))) for code, after in re.findall(r"`(.+?)`([^`]*)", cell)]


def claims_of(row: dict[str, str], line: int, section: str) -> list[Claim]:
    claims = [
        Claim(line, section, peer, python, marks, rust)
        for peer in PEERS
        for python, marks in spellings(row.get(peer, ""))
        for rust, _ in spellings(row[CRATE])
    ]
    if not claims:
        raise SystemExit(f"line {line}: a row needs a spelling in Python and one in Rust")
    return claims


def read(text: str) -> Manual:
    claims = []
    anchors = [""]
    header = None
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("#"):
            anchors.append(anchor(line))
        if not line.startswith("|"):
            header = None
            continue
        cells = [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        if header is None:
            header = cells
        elif cells[0] != "---" and any(peer in header for peer in PEERS):
            claims += claims_of(dict(zip(header, cells, strict=True)), number, anchors[-1])
    links = re.findall(r"^\[(.+?)\]: #(.+)$", text, re.MULTILINE)
    return Manual(claims, {mark: section for mark, section in links if section in anchors})
