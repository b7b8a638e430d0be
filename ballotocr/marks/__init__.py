"""The shape of a mark: its structure, its NMF features and the model that joins them."""
