"""Features and models, on arrays, with no I/O but the model file."""
