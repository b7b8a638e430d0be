"""Ballots of several kinds, as layout text, for the benchmarks and tests of reading."""

CORNERS = "[10, 10, 6, 6], [194, 10, 6, 6], [10, 281, 6, 6], [194, 281, 6, 6]"
GIVEN = ["Ada", "Bruno", "Chloé", "Dmitri", "Esi", "Farid", "Greta", "Hugo", "Imani", "Jonas", "Keiko", "Luís"]
FAMILY = ["Okafor", "Haddad", "Mensah", "Moreau", "Silva", "Novák", "Rossi"]
SURNAMES, CHINESE_GIVEN = "王李张刘陈杨赵黄周吴徐", ["文明", "建华", "晓东", "志芳", "海军"]
SYMBOLS = "{tick: for, circle: for, cross: against, bar: abstain}"


def names(count: int, first: int = 0) -> str:
    return str([f"{GIVEN[n % len(GIVEN)]} {FAMILY[n % len(FAMILY)]}" for n in range(first, first + count)])


def chinese_names(count: int, first: int = 0) -> str:
    return str(
        [SURNAMES[n % len(SURNAMES)] + CHINESE_GIVEN[n % len(CHINESE_GIVEN)] for n in range(first, first + count)]
    )


FORMS = {
    # Five reference marks; a column of symbol cells, and a table of motions.
    "committee": f"""
id: committee
pages: [{{size: [210, 297], reference_marks: [{CORNERS}, [24, 11.5, 16, 3]]}}]
contests:
  - id: members
    seats: unlimited
    marks: {SYMBOLS}
    options: [{{names: {names(20)}, cell: [158, 46, 26, 9], step: [0, 9]}}]
  - id: motions
    marks: [tick, cross, circle]
    options:
      - names: [Accounts, Lifts, Charges]
        cells: {{for: [124, 242, 20, 10], against: [144, 242, 20, 10], abstain: [164, 242, 20, 10]}}
        step: [0, 10]
""",
    # Corner marks that look the same upside down; four small cells a row.
    "appraisal": f"""
id: appraisal
pages: [{{size: [210, 297], reference_marks: [{CORNERS}]}}]
contests:
  - id: staff
    marks: [tick, cross, circle]
    options:
      - names: {names(26)}
        cells: {{good: [126, 50, 14, 8], fair: [140, 50, 14, 8], poor: [154, 50, 14, 8], unsure: [168, 50, 14, 8]}}
        step: [0, 8]
""",
    # One reference mark; names in columns under their cells.
    "delegates": f"""
id: delegates
pages: [{{size: [297, 210], reference_marks: [[12, 12, 8, 8]]}}]
contests:
  - id: 代表
    seats: unlimited
    marks: {{circle: for, cross: against}}
    unmarked: abstain
    options:
      - {{names: {chinese_names(13)}, cell: [44, 44, 17, 14], step: [17, 0]}}
      - {{names: {chinese_names(13, 13)}, cell: [44, 116, 17, 14], step: [17, 0]}}
""",
    # Neither marks nor a blank: two unlike tables fix the page.
    "branch": f"""
id: branch
pages: [{{size: [210, 297]}}]
contests:
  - id: stewards
    seats: unlimited
    marks: {SYMBOLS}
    options: [{{names: {names(14)}, cell: [160, 40, 22, 11], step: [0, 11]}}]
  - id: motions
    marks: [tick, cross]
    options:
      - names: [Dues, Strike fund, Merger, Rules]
        cells: {{for: [134, 222, 18, 9], against: [152, 222, 18, 9]}}
        step: [0, 9]
""",
    # Lone boxes on A5, with two reference marks.
    "ward": f"""
id: ward
pages: [{{size: [148, 210], reference_marks: [[8, 8, 5, 5], [135, 8, 5, 5]]}}]
contests:
  - id: councillors
    seats: 6
    marks: [cross, tick]
    options: [{{names: {names(10)}, cell: [116, 36, 11, 11], step: [0, 16]}}]
""",
    # Ovals in two columns.
    "ovals": f"""
id: ovals
pages: [{{size: [216, 279], reference_marks: [[10, 10, 6, 6], [200, 10, 6, 6], [10, 263, 6, 6]]}}]
contests:
  - id: board
    seats: 12
    target: oval
    marks: [filled]
    options: [{{names: {names(18)}, cell: [24, 50, 5, 3], step: [0, 10]}}]
  - id: trustees
    seats: 8
    target: oval
    marks: [filled]
    options: [{{names: {names(12, 18)}, cell: [120, 50, 5, 3], step: [0, 10]}}]
""",
}

# For timing: ten motions, each with three boxes of 3.5 mm.
MOTIONS = f"""
id: motions
pages: [{{size: [210, 297], reference_marks: [{CORNERS}, [24, 11.5, 16, 3]]}}]
contests:
  - id: motions
    marks: [tick, cross]
    options:
      - names: {names(10)}
        cells: {{for: [125, 60, 3.5, 3.5], against: [145, 60, 3.5, 3.5], abstain: [165, 60, 3.5, 3.5]}}
        step: [0, 12]
"""
