"""Turns Google's TFLite face models into ONNX. Needed once, when they are first fetched."""
