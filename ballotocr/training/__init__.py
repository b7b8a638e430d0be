"""Making and measuring models. Reading a ballot needs nothing from here."""
