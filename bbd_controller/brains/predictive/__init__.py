"""Recurrent networks that predict their next input, after Tani and his colleagues."""
