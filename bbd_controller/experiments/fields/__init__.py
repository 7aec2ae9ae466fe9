"""Peaks in neural fields detect, select, remember, bind and transform."""
