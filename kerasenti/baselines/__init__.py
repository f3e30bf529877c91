"""The classical models: scikit-learn fits them, and plain arrays hold the result."""
