# An election: candidates and rules, with no measurements.
#   ballotocr design layouts/council-election.yaml --out ballot
id: harbour-2027
title: Harbour Quarter Residents' Association
design:
  subtitle: Annual general meeting, 14 March 2027

contests:
  - id: chair
    title: Chair
    seats: 1
    write_ins: 1
    options:
      - {name: Amara Nwosu, detail: Quayside House}
      - {name: Tomáš Dvořák, detail: Ropemakers' Row}

  - id: committee
    title: Committee members
    seats: 4
    options:
      - Ayşe Kılıç
      - Brían Ó Súilleabháin
      - Chen Meiling 陈美玲
      - Łucja Wiśniewska
      - María José Peña
      - Nguyễn Thị Hương
      - Oliver Grant
      - Priya Raman
      - Søren Møller
      - Zoë Lefèvre

  - id: motions
    title: Motions
    responses: [for, against, abstain]
    options:
      - Adopt the accounts for 2026
      - Raise the annual subscription to £24 to pay for lighting on the towpath
