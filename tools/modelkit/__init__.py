"""Builds small .tflite models and runs them on other engines, for the tests and the benchmark."""
