# A hand-written layout for a ballot that is already printed.
# Lengths are millimetres from the page's top-left corner. A rectangle is [x, y, width, height].
id: staff-council-2027
title: Staff Council election

pages:
  - size: [210, 297]
    reference_marks:            # solid rectangles; the fifth shows which way up the page is
      - [12, 12, 6, 6]
      - [192, 12, 6, 6]
      - [12, 279, 6, 6]
      - [192, 279, 6, 6]
      - [30, 12, 6, 6]
    ignore:                     # the clerk's initials
      - [150, 250, 45, 20]

contests:
  - id: chair
    title: Chair
    seats: 1
    marks: [tick, cross]        # either shape chooses a candidate
    options:
      - {name: Amara Nwosu, cell: [160, 55, 22, 12]}
      - {name: Tomáš Dvořák, cell: [160, 67, 22, 12]}

  - id: members
    title: Members
    seats: 5
    marks: {tick: for, circle: for, cross: against, bar: abstain}   # the shape gives the response
    unmarked: abstain
    options:
      - cell: [160, 100, 22, 11]   # the short form: the first cell, the step to the next, and the names
        step: [0, 11]
        names: [Ayşe Kılıç, Chen Meiling, Łucja Wiśniewska, María Peña, Oliver Grant, Priya Raman, Søren Møller]

  - id: motions
    title: Motions
    marks: [tick, cross]
    threshold: {at_least: 2/3, of: [for, against]}
    options:
      - cells: {for: [138, 205, 22, 12], against: [160, 205, 22, 12]}   # the column gives the response
        step: [0, 12]
        names: [Amend rule 4, Extend the term to three years]
