"""Test ballots in three steps: print a page, put ink on it, scan it.

paper = print_page(form).marked(cell.rect, "tick")
save([scan(paper, Damage(skew=3))], Path("ballot.jpg"))
"""

from ballotocr.paper.simulate.conditions import PRESETS, Conditions
from ballotocr.paper.simulate.damage import Corner, Damage, Line
from ballotocr.paper.simulate.deck import write_deck
from ballotocr.paper.simulate.files import encode, save
from ballotocr.paper.simulate.office import office_form
from ballotocr.paper.simulate.paper import Paper
from ballotocr.paper.simulate.pens import PENS, Pen
from ballotocr.paper.simulate.printer import print_page
from ballotocr.paper.simulate.scanner import scan
from ballotocr.paper.simulate.voters import Electorate, Voter

__all__ = [
    "PENS",
    "PRESETS",
    "Conditions",
    "Corner",
    "Damage",
    "Electorate",
    "Line",
    "Paper",
    "Pen",
    "Voter",
    "encode",
    "office_form",
    "print_page",
    "save",
    "scan",
    "write_deck",
]
