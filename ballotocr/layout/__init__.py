"""What a ballot looks like and how it is counted: types, loading and validation."""
