"""Support for `bbd reproduce`: claims, confidence intervals and the report."""
