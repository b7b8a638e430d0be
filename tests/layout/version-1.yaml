# Every key of version 1 of the layout format.
id: every-key
title: 每个键
eligible: 120
issued: 100
quorum: {more_than: 1/2}
pages:
  - size: [210, 297]
    reference_marks: [[10, 10, 6, 6]]
    ignore: [[150, 10, 40, 20]]
    code: {area: [24, 282.5, 51.2, 3], value: 0badc0de}
  - size: [215.9, 279.4]
    blank: back.png
contests:
  - id: members
    title: Members
    seats: 2
    marks: {tick: aye, bar: nay}
    approves: aye
    unmarked: abstain
    minimum: 1
    voids: {cross: contest, circle: side}
    threshold: {more_than: 1/2, of: valid-marked}
    options:
      - {name: Ada, cell: [160, 50, 20, 10]}
      - {name: Bo, cell: [160, 60, 20, 10], withdrawn: true}
      - {name: Write-in, cell: [160, 70, 20, 10], write_in: [40, 70, 120, 10]}
  - id: motions
    page: 2
    seats: unlimited
    target: oval
    marks: [filled]
    eligible: 80
    quorum: 30
    threshold: {at_least: 60%, of: [for, against]}
    options:
      - {name: Lifts, cells: {for: [140, 90, 6, 3.6], against: [160, 90, 6, 3.6]}}
