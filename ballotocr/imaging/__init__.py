"""Operations on pictures that know nothing of ballots, for the reader and for `detect`."""
