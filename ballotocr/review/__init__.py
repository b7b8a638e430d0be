"""The review page: open questions, their pictures and the answers to them."""
