"""What describes the samples, and so could explain a result in place of the classes."""
