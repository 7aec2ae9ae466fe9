"""Networks of coupled phase oscillators."""
