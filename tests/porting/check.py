"""Holds every row of the porting manual against NumPy, PyTorch and the crate.

To add a row, write it in the manual, and give its Rust spelling some inputs in `inputs.py` or `program_inputs.py`.
If one of them shows a difference, give that input a mark, put the mark after the Python spelling, and link it to a
section that explains it. A row in that section which repeats the Python spelling is run on the marked inputs, so it
needs none of its own.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import crate
import inputs as basic
import manual
import peers
from manual import Claim, Manual
from program_inputs import PROGRAM_INPUTS
from values import Answer, Input, Refusal, same, show

INPUTS = basic.INPUTS | PROGRAM_INPUTS


def on_axis_0(spelling: str) -> str:
    return re.sub(r"\bk\b", "0", spelling)


def inputs_for(claim: Claim, page: Manual) -> list[Input]:
    inputs = list(INPUTS.get(claim.rust, []))
    for other in page.claims:
        if other.peer == claim.peer and claim.python in (other.python, on_axis_0(other.python)):
            mended = [mark for mark in other.marks if page.sections.get(mark) == claim.section]
            inputs += [given for given in INPUTS.get(other.rust, []) if given.mark in mended]
    if claim.python == on_axis_0(claim.python):
        inputs = [given for given in inputs if given.variables.get("k", 0) == 0]
    return inputs


def faults_of(claim: Claim, page: Manual, results: list[tuple[Input, Answer]]) -> Iterator[str]:
    refusals = []
    shown = set()
    for given, ours in results:
        theirs = peers.answer(claim.peer, claim.python, given)
        # Code that is being ported holds no call that its own library refuses.
        if isinstance(theirs, Refusal):
            refusals.append(theirs)
            continue
        if same(ours, theirs):
            continue
        shown.add(given.mark)
        if given.mark not in claim.marks:
            wanted = f"[{given.mark}]" if given.mark else "a mark"
            yield f"differs without {wanted}\n  on     {given}\n  theirs {show(theirs)}\n  ours   {show(ours)}"

    if not results:
        yield "has no inputs"
    elif len(refusals) == len(results):
        yield f"has no input that {claim.peer} accepts: {refusals[0].reason}"
    for mark in claim.marks:
        if mark not in shown:
            yield f"is marked [{mark}], but no input shows that difference"
        if mark not in page.sections:
            yield f"is marked [{mark}], which links to no section"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=Path)
    page = manual.read(parser.parse_args().manual.read_text(encoding="utf-8"))

    inputs = {claim: inputs_for(claim, page) for claim in page.claims}
    calls = list(dict.fromkeys((claim.rust, given) for claim in page.claims for given in inputs[claim]))
    ours = dict(zip(calls, crate.answers(calls), strict=True))

    faults = []
    for claim in page.claims:
        results = [(given, ours[claim.rust, given]) for given in inputs[claim]]
        faults += [f"{claim}: {fault}" for fault in faults_of(claim, page, results)]
    in_manual = {claim.rust for claim in page.claims}
    faults += [f"`{rust}` has inputs, but no row" for rust in INPUTS if rust not in in_manual]
    if faults:
        sys.exit("\n".join([*faults, f"{len(faults)} faults"]))
    print(f"{len(page.claims)} pairs of spellings are exact or marked, over {len(calls)} calls of the crate")


if __name__ == "__main__":
    main()
